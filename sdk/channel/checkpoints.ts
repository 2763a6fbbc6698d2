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
import { TransportError } from "./transport-error.js";

// On a host where others deploy all the time, a caller must not wait for the disk at each reply.
const SAVE_DELAY_MS = 200;

type Folder = Pick<CheckpointFolder, keyof CheckpointFolder>;

/** For one realm. */
export class Checkpoints {
  readonly #latest = new Map<string, Checkpoint>();
  /** Those that may still be on disk, although a later one extends them. */
  readonly #superseded = new Set<string>();
  #folder: Folder | undefined;
  #saveTimer: NodeJS.Timeout | undefined;
  /** The latest that this user had seen, as of the last handshake. */
  #epoch = 0;
  readonly #acceptsRollback: boolean;

  /** With `acceptsRollback`, the first enclave that is attested is taken as it is, and what was stored is forgotten. */
  constructor(acceptsRollback = false) {
    this.#acceptsRollback = acceptsRollback;
  }

  /** For a realm that will not outlive its client. */
  static inMemory(): Checkpoints {
    const checkpoints = new Checkpoints();
    checkpoints.#folder = { read: () => [], readEpoch: () => 0, update() {}, addEpoch() {}, forget() {} };
    return checkpoints;
  }

  /** An old runtime may be a broken one, which would say yes to any checkpoint. So the client checks this itself. */
  checkEpoch(enclave: VerifiedEnclave): void {
    const { epoch } = enclave.attestation;
    const folder = this.#folderOf(enclave);
    if (epoch < this.#epoch) {
      throw rollbackError(
        `The realm is in epoch ${epoch}, but you have seen epoch ${this.#epoch}: an upgrade was undone.`,
      );
    }
    const stored = folder.readEpoch();
    // Another process may have seen an upgrade since this handshake began. The next one settles that.
    if (epoch < (this.#epoch = Math.max(epoch, stored))) {
      throw new TransportError("misdirected", "The host is being upgraded. Try again.");
    }
    if (epoch > stored) folder.addEpoch(epoch);
  }

  /** Has an attested enclave show that it extends all that was seen, and from then on keeps what it tells. */
  async follow(connection: Connection, enclave: VerifiedEnclave, signal: AbortSignal): Promise<void> {
    const folder = this.#folderOf(enclave);
    for (const checkpoint of folder.read()) this.#latest.set(nameOf(checkpoint), checkpoint);
    let extended = [...this.#latest.values()];
    await Promise.all(extended.map((checkpoint) => present(connection, checkpoint, signal)));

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

  #folderOf({ attestation, root }: VerifiedEnclave): Folder {
    if (this.#folder) return this.#folder;
    const folder = new CheckpointFolder(attestation.realm, root);
    if (this.#acceptsRollback) folder.forget();
    return (this.#folder = folder);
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

async function present(connection: Connection, value: Checkpoint, signal: AbortSignal): Promise<void> {
  const reply = await connection.send({ message: { case: "present", value }, readOnly: true }, signal);
  try {
    expectReply(reply, "done");
  } catch (cause) {
    if (!(cause instanceof TfaasError) || cause.code !== "INTEGRITY") throw cause;
    throw rollbackError(cause.message);
  }
}

function rollbackError(finding: string): TfaasError {
  const nextStep = 'If its operator restored it on purpose, run "tfaas lock --accept-rollback" for this host.';
  return new TfaasError("INTEGRITY", `${finding} ${nextStep}`);
}
