// A function's state, as its owner reaches it.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { UseState_Action as Action, type UseStateSchema } from "../generated/tfaas/channel_pb.js";
import type { Link } from "./channel/link.js";
import { TfaasError } from "./errors.js";
import type { KvListOptions, KvOperations, KvPage } from "./kv-types.js";
import { encodeText } from "./protocol/bytes.js";
import { checkOptionNames } from "./protocol/options.js";
import { decodeOutput, encodeInput } from "./protocol/payload.js";
import { expectReply } from "./protocol/replies.js";

const MAX_KEY_BYTES = 1024;
const MAX_PAGE_KEYS = 1000;
const MAX_TTL_MS = 1e15;

type Use = Omit<MessageInitShape<typeof UseStateSchema>, "$typeName">;

export function openKv(link: Link, name: string): KvOperations {
  async function use(fields: Use, payload: Uint8Array = new Uint8Array()) {
    const readOnly = fields.action === Action.GET || fields.action === Action.LIST;
    const reply = await link.send({ message: { case: "useState", value: { ...fields, name } }, payload, readOnly });
    return { ...expectReply(reply, "stateAnswer"), payload: reply.payload };
  }
  return {
    async get<Value>(key: string) {
      const { isFound, encoding, payload } = await use({ action: Action.GET, key: checkKey(key) });
      return isFound ? (decodeOutput(encoding, payload) as Value) : undefined;
    },
    async set(key, value, options = {}) {
      checkOptionNames("set()", options, ["ttlMs"], "{ ttlMs: 60000 }");
      const { encoding, payload } = encodeInput(value ?? null);
      await use({ action: Action.SET, key: checkKey(key), encoding, ttlMs: checkTtl(options.ttlMs) }, payload);
    },
    async delete(key) {
      await use({ action: Action.REMOVE, key: checkKey(key) });
    },
    async list(options = {}) {
      const { encoding, payload } = await use({ action: Action.LIST, ...checkRange(options) });
      return decodeOutput(encoding, payload) as KvPage;
    },
    async increment(key, by = 1) {
      if (!Number.isFinite(by)) throw new TfaasError("BAD_INPUT", "increment() takes a finite number to add.");
      return (await use({ action: Action.INCREMENT, key: checkKey(key), amount: by })).sum;
    },
  };
}

export async function acceptStateRollback(link: Link): Promise<void> {
  expectReply(await link.send({ message: { case: "acceptStateRollback", value: {} } }), "done");
}

function checkKey(key: unknown, what = "A key"): string {
  if (typeof key !== "string" || /\p{Surrogate}/u.test(key)) {
    throw new TfaasError("BAD_INPUT", `${what} must be a string of valid Unicode.`);
  }
  if (encodeText(key).length <= MAX_KEY_BYTES) return key;
  throw new TfaasError("TOO_LARGE", `${what} is at most 1,024 bytes. Shorten it, or use a hash of it.`);
}

function checkTtl(ttlMs: unknown): bigint {
  if (ttlMs === undefined) return 0n;
  if (typeof ttlMs === "number" && ttlMs > 0 && ttlMs <= MAX_TTL_MS) return BigInt(Math.ceil(ttlMs));
  throw new TfaasError("BAD_INPUT", "ttlMs must be a positive number of milliseconds.");
}

function checkRange(options: KvListOptions): Use {
  checkOptionNames("list()", options, ["prefix", "limit", "cursor"], '{ prefix: "user/" }');
  const { prefix = "", cursor = "", limit = MAX_PAGE_KEYS } = options;
  if (!Number.isInteger(limit) || limit < 1) {
    throw new TfaasError("BAD_INPUT", "limit must be a whole number, at least 1.");
  }
  return {
    key: checkKey(prefix, "A prefix"),
    cursor: checkKey(cursor, "A cursor"),
    limit: Math.min(limit, MAX_PAGE_KEYS),
  };
}
