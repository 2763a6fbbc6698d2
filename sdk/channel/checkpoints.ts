// What a client has seen of its realm's history, so that it never sees that undone.
//
// Two connections may lead to two forks, so a higher sequence proves nothing. A checkpoint is dropped only for a later
// one from a connection that has been shown to extend it. Nearly always, that leaves one for the registry, and
// one for each function's state that the client has used.
import type { Checkpoint, ServerFrame } from "../../generated/tfaas/channel_pb.js";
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

export function nameOf(checkpoint: Checkpoint): string {
  return `${subjectOf(checkpoint)}${checkpoint.sequence}-${toHex(checkpoint.headSha256.subarray(0, 32))}.json`;
}

/** Whose history it is of. Empty for the registry's. */
export function subjectOf({ stateId }: Pick<Checkpoint, "stateId">): string {
  return stateId.length === 0 ? "" : `state-${toHex(stateId.subarray(0, 32))}-`;
}

/** What an enclave tells in one frame. */
export function checkpointsIn({ checkpoint, stateCheckpoints }: ServerFrame): Checkpoint[] {
  return checkpoint ? [checkpoint, ...stateCheckpoints] : stateCheckpoints;
}

/** For one realm. */
export class Checkpoints {
  readonly #latest = new Map<string, Checkpoint>();
  /** Those that may still be on disk, although a later one extends them. */
  readonly #superseded = new Set<string>();
  /** Those that have yet to be written. */
  readonly #unsaved = new Set<string>();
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
    const presented = this.recall(enclave);
    const deletedIds = await Promise.all(presented.map((checkpoint) => present(connection, checkpoint, signal)));
    const keep = this.keeperAfter(presented, deletedIds);
    if (connection.checkpoint) keep(connection.checkpoint);
    this.save();
    connection.onCheckpoint = (checkpoint, { frame }) => {
      keep(checkpoint);
      // The client's own change is on its disk before it is acknowledged.
      if (frame.reply.case === "done") this.save();
    };
  }

  /** All that an enclave must show that it extends. The registry's come first, as it says which states exist. */
  recall(enclave: VerifiedEnclave): Checkpoint[] {
    for (const checkpoint of this.#storeOf(enclave).read()) this.#latest.set(nameOf(checkpoint), checkpoint);
    return [...this.#latest.values()].sort((a, b) => a.stateId.length - b.stateId.length);
  }

  /** For an enclave that has shown that it extends all of `presented`, but for the states that have been deleted. */
  keeperAfter(presented: Checkpoint[], deletedStateIds: Uint8Array[]): (told: Checkpoint) => void {
    const extended = new Map<string, Checkpoint[]>();
    for (const each of presented) extended.set(subjectOf(each), [...(extended.get(subjectOf(each)) ?? []), each]);
    for (const stateId of deletedStateIds) {
      if (stateId.length > 0) this.#drop(extended.get(subjectOf({ stateId })) ?? []);
    }
    return (told) => {
      const subject = subjectOf(told);
      if (this.advance(extended.get(subject) ?? [], told)) extended.set(subject, [told]);
    };
  }

  /** Keeps what was told by an enclave that has shown that it extends `earlier`. False if that is older. */
  advance(earlier: Checkpoint[], later: Checkpoint): boolean {
    if (earlier.some(({ sequence }) => sequence > later.sequence)) return false;
    const name = nameOf(later);
    this.#drop(earlier.filter((each) => each.sequence < later.sequence || nameOf(each) !== name));
    if (this.#latest.has(name)) return true;
    if (!this.#superseded.delete(name)) this.#unsaved.add(name);
    this.#latest.set(name, later);
    this.#saveSoon();
    return true;
  }

  /** Writes now what has yet to be written. */
  save(): void {
    if (this.#saveTimer === undefined) return;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    this.#store?.update(this.#latest.values(), this.#superseded);
    this.#superseded.clear();
    this.#unsaved.clear();
  }

  #drop(checkpoints: Checkpoint[]): void {
    for (const name of checkpoints.map(nameOf)) {
      this.#latest.delete(name);
      // A state's checkpoint changes thousands of times between two saves.
      if (!this.#unsaved.delete(name)) this.#superseded.add(name);
      this.#saveSoon();
    }
  }

  #saveSoon(): void {
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS);
  }

  #storeOf(enclave: VerifiedEnclave): CheckpointStore {
    return (this.#store ??= this.#openStore(enclave));
  }
}

/** Gives the id of its state if that has been deleted. */
async function present(connection: Connection, value: Checkpoint, signal: AbortSignal): Promise<Uint8Array> {
  const reply = await connection.send({ message: { case: "present", value }, readOnly: true }, signal);
  try {
    expectReply(reply, "done");
    return reply.frame.deletedStateId;
  } catch (cause) {
    if (!(cause instanceof TfaasError) || cause.code !== "INTEGRITY") throw cause;
    throw rollbackError(cause.message);
  }
}

function rollbackError(finding: string): TfaasError {
  const nextStep = 'If its operator restored it on purpose, run "tfaas lock --accept-rollback" for this host.';
  return new TfaasError("INTEGRITY", `${finding} ${nextStep}`);
}
