// What a client has seen of its realm's history, so that it never sees that undone.
//
// Two connections may lead to two forks, so a higher sequence proves nothing. A checkpoint is dropped only for a later
// one from a connection that has been shown to extend it. Nearly always, that leaves one.
import type { Checkpoint } from "../../generated/tfaas/channel_pb.js";
import type { VerifiedEnclave } from "../attestation/evidence.js";
import { TfaasError } from "../errors.js";
import { CheckpointFolder, nameOf } from "../home/checkpoint-folder.js";
import { expectReply } from "../protocol/replies.js";
import type { Connection } from "./connection.js";

// On a host where others deploy all the time, a caller must not wait for the disk at each reply.
const SAVE_DELAY_MS = 200;

/** For one realm. */
export class Checkpoints {
  readonly #latest = new Map<string, Checkpoint>();
  /** Those that may still be on disk, although a later one extends them. */
  readonly #superseded = new Set<string>();
  #folder: CheckpointFolder | undefined;
  #saveTimer: NodeJS.Timeout | undefined;

  /** Has an attested enclave show that it extends all that was seen, and from then on keeps what it tells. */
  async follow(connection: Connection, enclave: VerifiedEnclave, signal: AbortSignal): Promise<void> {
    const folder = (this.#folder ??= new CheckpointFolder(enclave.attestation.realm, enclave.root));
    for (const checkpoint of folder.read()) this.#latest.set(nameOf(checkpoint), checkpoint);
    let extended = [...this.#latest.values()];
    await Promise.all(extended.map((checkpoint) => present(connection, checkpoint, folder, signal)));

    const keep = (checkpoint: Checkpoint) => {
      if (extended.some(({ sequence }) => sequence > checkpoint.sequence)) return;
      this.#replace(extended, checkpoint);
      extended = [checkpoint];
    };
    if (connection.checkpoint) keep(connection.checkpoint);
    this.save();
    connection.onCheckpoint = (checkpoint, { frame }) => {
      keep(checkpoint);
      // The client's own change is on its disk before it is acknowledged.
      if (frame.reply.case === "done") this.save();
    };
  }

  /** Writes now what has yet to be written. */
  save(): void {
    if (this.#saveTimer === undefined) return;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    this.#folder?.update(this.#latest.values(), this.#superseded);
    this.#superseded.clear();
  }

  #replace(earlier: Checkpoint[], later: Checkpoint): void {
    for (const name of earlier.map(nameOf)) {
      this.#latest.delete(name);
      this.#superseded.add(name);
    }
    this.#latest.set(nameOf(later), later);
    this.#superseded.delete(nameOf(later));
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS);
  }
}

async function present(
  connection: Connection,
  value: Checkpoint,
  folder: CheckpointFolder,
  signal: AbortSignal,
): Promise<void> {
  const reply = await connection.send({ message: { case: "present", value }, readOnly: true }, signal);
  try {
    expectReply(reply, "done");
  } catch (cause) {
    if (!(cause instanceof TfaasError) || cause.code !== "INTEGRITY") throw cause;
    const nextStep = `To accept its store as it is now, delete ${folder.path} and connect again.`;
    throw new TfaasError("INTEGRITY", `${cause.message} ${nextStep}`);
  }
}
