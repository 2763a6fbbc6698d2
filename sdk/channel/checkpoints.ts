// What a client has seen of its realm's history, so that it never sees that undone.
//
// Two connections may lead to two forks, so a higher sequence proves nothing. A checkpoint is dropped only for a later
// one from a connection that has been shown to extend it. Nearly always, that leaves one.
import type { Checkpoint } from "../../generated/tfaas/channel_pb.js";
import type { VerifiedEnclave } from "../attestation/evidence.js";
import { TfaasError } from "../errors.js";
import { toHex } from "../protocol/bytes.js";
import { expectReply } from "../protocol/replies.js";
import type { Connection } from "./connection.js";
import { TransportError } from "./transport-error.js";

// On a host where others deploy all the time, a caller must not wait for the disk at each reply.
const SAVE_DELAY_MS = 200;

/** Where checkpoints outlast a client. None of these throws. */
export interface CheckpointStore {
  read(): Checkpoint[];
  /** Adds checkpoints, and then deletes those, by name, that they extend. */
  update(latest: Iterable<Checkpoint>, superseded: Iterable<string>): void;
  /** The latest epoch that was seen. */
  readEpoch(): number;
  addEpoch(epoch: number): void;
}

const NO_STORE: CheckpointStore = { read: () => [], update() {}, readEpoch: () => 1, addEpoch() {} };

export function nameOf({ sequence, headSha256 }: Checkpoint): string {
  return `${sequence}-${toHex(headSha256.subarray(0, 32))}.json`;
}

/** For one realm. */
export class Checkpoints {
  readonly #latest = new Map<string, Checkpoint>();
  /** Those that may still be on disk, although a later one extends them. */
  readonly #superseded = new Set<string>();
  #store: CheckpointStore | undefined;
  #saveTimer: NodeJS.Timeout | undefined;
  /** The latest that this user had seen, as of the last handshake. */
  #epoch = 0;
  readonly #openStore: (enclave: VerifiedEnclave) => CheckpointStore;

  /** `openStore` is called for the first enclave that is attested. Without it, they are kept in memory alone. */
  constructor(openStore: (enclave: VerifiedEnclave) => CheckpointStore = () => NO_STORE) {
    this.#openStore = openStore;
  }

  /** An old runtime may be a broken one, which would say yes to any checkpoint. So the client checks this itself. */
  checkEpoch(enclave: VerifiedEnclave): void {
    const { epoch } = enclave.attestation;
    const store = this.#storeOf(enclave);
    if (epoch < this.#epoch) {
      throw rollbackError(
        `The realm is in epoch ${epoch}, but you have seen epoch ${this.#epoch}: an upgrade was undone.`,
      );
    }
    const stored = store.readEpoch();
    // Another process may have seen an upgrade since this handshake began. The next one settles that.
    if (epoch < (this.#epoch = Math.max(epoch, stored))) {
      throw new TransportError("misdirected", "The host is being upgraded. Try again.");
    }
    if (epoch > stored) store.addEpoch(epoch);
  }

  /** Has an attested enclave show that it extends all that was seen, and from then on keeps what it tells. */
  async follow(connection: Connection, enclave: VerifiedEnclave, signal: AbortSignal): Promise<void> {
    let extended = this.recall(enclave);
    await Promise.all(extended.map((checkpoint) => present(connection, checkpoint, signal)));

    const keep = (checkpoint: Checkpoint) => {
      if (this.advance(extended, checkpoint)) extended = [checkpoint];
    };
    if (connection.checkpoint) keep(connection.checkpoint);
    this.save();
    connection.onCheckpoint = (checkpoint, { frame }) => {
      keep(checkpoint);
      // The client's own change is on its disk before it is acknowledged.
      if (frame.reply.case === "done") this.save();
    };
  }

  /** All that an enclave must show that it extends. */
  recall(enclave: VerifiedEnclave): Checkpoint[] {
    for (const checkpoint of this.#storeOf(enclave).read()) this.#latest.set(nameOf(checkpoint), checkpoint);
    return [...this.#latest.values()];
  }

  /** Keeps what was told by an enclave that has shown that it extends `earlier`. False if that is older. */
  advance(earlier: Checkpoint[], later: Checkpoint): boolean {
    if (earlier.some(({ sequence }) => sequence > later.sequence)) return false;
    for (const name of earlier.map(nameOf)) {
      this.#latest.delete(name);
      this.#superseded.add(name);
    }
    this.#latest.set(nameOf(later), later);
    this.#superseded.delete(nameOf(later));
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS);
    return true;
  }

  /** Writes now what has yet to be written. */
  save(): void {
    if (this.#saveTimer === undefined) return;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    this.#store?.update(this.#latest.values(), this.#superseded);
    this.#superseded.clear();
  }

  #storeOf(enclave: VerifiedEnclave): CheckpointStore {
    return (this.#store ??= this.#openStore(enclave));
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
