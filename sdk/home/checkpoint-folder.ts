// A realm's checkpoints, shared by all of a user's processes without a lock. Each has a file that never changes, and
// that is deleted only after one that extends it has been written. So no race can move the folder back.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fromJson, toJson, type JsonValue } from "@bufbuild/protobuf";
import { CheckpointSchema, type Checkpoint } from "../../generated/tfaas/channel_pb.js";
import { Checkpoints, nameOf, type CheckpointStore } from "../channel/checkpoints.js";
import { reasonOf, TfaasError } from "../errors.js";
import { homePath, readVersioned, replaceFile } from "./files.js";

const FORMAT_VERSION = 1;
const MAX_LISTINGS = 10;

/** With `acceptsRollback`, the first enclave that is attested is taken as it is, and what was stored is forgotten. */
export function checkpointsAtHome(acceptsRollback = false): Checkpoints {
  return new Checkpoints(({ attestation, root }) => {
    const folder = new CheckpointFolder(attestation.realm, root);
    if (acceptsRollback) folder.forget();
    return folder;
  });
}

/** Only `forget` throws: without a usable home, a client still has the checkpoints in its memory. */
class CheckpointFolder implements CheckpointStore {
  readonly #path: string;

  constructor(realm: string, root: string) {
    // An emulated host can claim any realm's id. With its root in the name, it cannot touch that realm's files.
    this.#path = homePath(
      "realms",
      realm,
      `checkpoints-${createHash("sha256").update(root).digest("hex").slice(0, 16)}`,
    );
  }

  read(): Checkpoint[] {
    for (let listing = 1; ; listing++) {
      const paths = this.#names().flatMap((name) => (name.endsWith(".json") ? join(this.#path, name) : []));
      const checkpoints = paths.flatMap((path) => readCheckpoint(path) ?? []);
      // A file that went in the meantime has a successor, which the next listing shows.
      if (checkpoints.length === paths.length || paths.every(existsSync) || listing === MAX_LISTINGS)
        return checkpoints;
    }
  }

  update(latest: Iterable<Checkpoint>, superseded: Iterable<string>): void {
    try {
      for (const checkpoint of latest) {
        const path = join(this.#path, nameOf(checkpoint));
        if (readCheckpoint(path)) continue;
        replaceFile(
          path,
          JSON.stringify({ version: FORMAT_VERSION, checkpoint: toJson(CheckpointSchema, checkpoint) }),
        );
      }
      for (const name of superseded) rmSync(join(this.#path, name), { force: true });
    } catch {
      // What was there stays, and is still true.
    }
  }

  /** Each epoch but the first has a file, so no race can move this back either. */
  readEpoch(): number {
    return Math.max(1, ...this.#names().map((name) => Number(/^epoch-(\d+)$/.exec(name)?.[1] ?? 0)));
  }

  addEpoch(epoch: number): void {
    try {
      replaceFile(join(this.#path, `epoch-${epoch}`), JSON.stringify({ version: FORMAT_VERSION }));
    } catch {
      // The client still has it in its memory.
    }
  }

  forget(): void {
    try {
      rmSync(this.#path, { recursive: true, force: true });
    } catch (cause) {
      throw new TfaasError("BAD_INPUT", `Cannot delete ${this.#path}: ${reasonOf(cause)}. Check its rights.`, {
        cause,
      });
    }
  }

  #names(): string[] {
    try {
      return readdirSync(this.#path);
    } catch {
      return [];
    }
  }
}

function readCheckpoint(path: string): Checkpoint | undefined {
  try {
    const stored = readVersioned(path, FORMAT_VERSION);
    return stored && fromJson(CheckpointSchema, stored["checkpoint"] as JsonValue);
  } catch {
    return undefined;
  }
}
