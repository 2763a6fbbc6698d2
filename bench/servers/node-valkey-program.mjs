// A plain Node service with its data in Valkey, unencrypted. Takes the store's URL, and a module whose default export is
// given each input and a `kv`.
import { createRequire } from "node:module";
import { serveJson } from "./serve-json.mjs";

/**
 * From bench/package.json, which only the benchmark installs, so there are no types to import.
 * @typedef {object} Redis
 * @property {(key: string) => Promise<string | null>} get
 * @property {(key: string, value: string) => Promise<unknown>} set
 * @property {(pairs: string[]) => Promise<unknown>} mset
 */
/** @type {unknown} */
const library = createRequire(import.meta.url)("ioredis");
const { Redis } = /** @type {{ Redis: new (url: string, options: object) => Redis }} */ (library);
// Without this, each command would be a write of its own.
const redis = new Redis(String(process.argv[2]), { enableAutoPipelining: true });

const kv = {
  /** @returns {Promise<unknown>} */
  async get(/** @type {string} */ key) {
    /** @type {unknown} */
    const value = JSON.parse((await redis.get(key)) ?? "null");
    return value;
  },
  set: (/** @type {string} */ key, /** @type {unknown} */ value) => redis.set(key, JSON.stringify(value)),
  // Only for loading, which reads nothing.
  async transaction(/** @type {(tx: { set: (key: string, value: unknown) => void }) => Promise<void>} */ work) {
    /** @type {string[]} */
    const pairs = [];
    await work({ set: (key, value) => void pairs.push(key, JSON.stringify(value)) });
    await redis.mset(pairs);
  },
};

await serveJson(String(process.argv[3]), { kv });
