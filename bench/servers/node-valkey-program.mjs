// A plain Node service with its data in Valkey, unencrypted. Takes the store's URL, and a module whose default export is
// given each input and a `kv`. Plain JavaScript, so that no loader is measured.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createRequire } from "node:module";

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

/** @type {unknown} */
const loaded = await import(String(process.argv[3]));
const run = /** @type {{ default: (input: unknown, ctx: object) => Promise<unknown> }} */ (loaded).default;

const server = createServer({ key: readFileSync("key.pem"), cert: readFileSync("cert.pem"), minVersion: "TLSv1.3" });

server.on("request", (request, response) => {
  let body = "";
  request.setEncoding("utf8");
  request.on("data", (/** @type {string} */ chunk) => (body += chunk));
  // A failure ends the process, and so the benchmark.
  request.on("end", () => {
    void run(JSON.parse(body), { kv }).then((value) => {
      const output = JSON.stringify(value);
      response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(output) });
      response.end(output);
    });
  });
});

server.listen(0, "127.0.0.1", () => console.log(JSON.stringify(server.address())));
