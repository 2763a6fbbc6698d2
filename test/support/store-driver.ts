// The host's store, with a test in place of the enclave.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { StoreReplySchema, StoreRequestSchema, type StoreReply } from "../../generated/tfaas/boundary_pb.js";
import { StoreLocationSchema } from "../../generated/tfaas/host_pb.js";
import { locationOf } from "../../sdk/host/store.js";
import { packageRoot } from "../../shared/package-root.js";

export interface Changes {
  /** The ending of each value, or "" for no record. */
  expects?: Record<string, string>;
  puts?: Record<string, string>;
  deletes?: string[];
}

// Each character is one byte.
const bytesOf = (text: string) => Buffer.from(text, "latin1");

/** Names and values are Latin-1. A reply's error is thrown. */
export class StoreDriver {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<bigint, (reply: StoreReply) => void>();
  readonly #ended: Promise<string>;
  #lastId = 0n;

  constructor(folder: string, url: string) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "store.location"), toBinary(StoreLocationSchema, locationOf(url)));
    const child = spawn(join(packageRoot, "build/native/bin/tfaas-store-driver"), [folder], { cwd: folder });
    this.#child = child;
    let [unread, complaint] = [Buffer.alloc(0), ""];
    child.stdin.on("error", () => undefined);
    child.stderr.on("data", (text: Buffer) => (complaint += text.toString()));
    child.stdout.on("data", (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
        const reply = fromBinary(StoreReplySchema, unread.subarray(4, 4 + unread.readUInt32LE()));
        unread = unread.subarray(4 + unread.readUInt32LE());
        this.#waiting.get(reply.id)(reply);
      }
    });
    this.#ended = new Promise((resolve) =>
      child.on("close", (_, signal) => resolve(complaint || `ended by ${signal}`)),
    );
  }

  async get(name: string): Promise<string | undefined> {
    const { value } = await this.#ask({ case: "get", value: bytesOf(name) });
    return value && Buffer.from(value).toString("latin1");
  }

  /** False for a conflict. */
  async commit({ expects = {}, puts = {}, deletes = [] }: Changes): Promise<boolean> {
    const value = {
      expectations: Object.entries(expects).map(([name, ending]) => ({ name: bytesOf(name), ending: bytesOf(ending) })),
      puts: Object.entries(puts).map(([name, value]) => ({ name: bytesOf(name), value: bytesOf(value) })),
      deletes: deletes.map(bytesOf),
    };
    return !(await this.#ask({ case: "commit", value })).isConflict;
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }

  async #ask(action: MessageInitShape<typeof StoreRequestSchema>["action"]): Promise<StoreReply> {
    const id = ++this.#lastId;
    const request = toBinary(StoreRequestSchema, create(StoreRequestSchema, { id, action }));
    this.#child.stdin.write(Buffer.concat([new Uint8Array(Uint32Array.of(request.length).buffer), request]));
    const reply = await Promise.race([
      new Promise<StoreReply>((resolve) => this.#waiting.set(id, resolve)),
      this.#ended,
    ]);
    if (typeof reply === "string") throw new Error(reply);
    if (reply.error) throw new Error(reply.error);
    return reply;
  }
}
