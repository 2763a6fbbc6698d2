import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { bundle } from "../../bundler/index.js";
import { certify } from "../support/certificates.js";
import { itMatchesNode } from "../support/differential.js";
import { useHost } from "../support/host.js";
import exchange, { schemes } from "./probes/crypto-exchange.js";

const host = useHost();
const probe = (name: string) => join(__dirname, "probes", name);
const pem = { type: "pkcs8", format: "pem" } as const;
const rsaKeys = {
  rsa: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export(pem),
  pss: generateKeyPairSync("rsa-pss", { modulusLength: 1024, hashAlgorithm: "sha256" }).privateKey.export(pem),
};

describe.each(["web-crypto.ts", "node-crypto.ts"])("%s", (name) => {
  const source = `globalThis.TEST_RSA_KEYS = ${JSON.stringify(rsaKeys)}; export * from ${JSON.stringify(probe(name))};`;
  itMatchesNode(host, { source, rounds: 40 });
});

describe("between Node and an isolate", () => {
  const seeds = Array.from({ length: 12 }, (_, seed) => seed);
  beforeAll(async () => host.client.deploy([await bundle(probe("crypto-exchange.ts"))]));

  it.each(Object.keys(schemes))("each opens what the other sealed with %s", async (scheme) => {
    const inIsolate = (sealed?: unknown) => host.client.call("crypto-exchange", { scheme, seeds, sealed });
    const opened = seeds.map(() => true);
    expect(await inIsolate(await exchange({ scheme, seeds }))).toEqual(opened);
    expect(await exchange({ scheme, seeds, sealed: await inIsolate() })).toEqual(opened);
  });
});

describe("what would take long, or much memory", () => {
  beforeAll(() =>
    host.deploy({
      "costly.mjs": `
        import crypto from "node:crypto";
        export const config = { cpuMs: 300, memoryMb: 32 };
        const work = {
          pbkdf2: () => crypto.pbkdf2Sync("", "", 2 ** 31 - 1, 1e6, "sha512"),
          // Several, as one can be lucky.
          rsa: () => [1, 2, 3, 4].map(() => crypto.generateKeyPairSync("rsa", { modulusLength: 8192 })),
          scryptMemory: () => crypto.scryptSync("", "", 32, { N: 2 ** 18, maxmem: 2 ** 40 }),
          scryptWork: () => crypto.scryptSync("", "", 32, { p: 100 }),
          modulus: () => crypto.generateKeyPairSync("rsa", { modulusLength: 8200 }),
          read: (key) => crypto.createPrivateKey({ ...key, key: Buffer.from(key.key, "base64") }).type,
        };
        export default ([name, input]) => {
          try {
            return work[name](input);
          } catch (error) {
            return error.message;
          }
        };`,
    }),
  );
  const run = (name: string, input?: unknown) => host.client.call("costly", [name, input]);
  const read = (key: Buffer | string, options: object) =>
    run("read", { key: Buffer.from(key).toString("base64"), ...options });
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const locking = { cipher: "aes-128-cbc", passphrase: "right" };

  it.each(["pbkdf2", "rsa"])("stops %s at the CPU limit", async (name) => {
    const startMs = Date.now();
    await expect(run(name)).rejects.toMatchObject({ code: "CPU_LIMIT" });
    expect(Date.now() - startMs).toBeLessThan(10_000);
  });

  it("counts scrypt's memory against the function's", async () => {
    await expect(run("scryptMemory")).rejects.toMatchObject({ code: "MEMORY_LIMIT" });
  });

  it("refuses what could not be stopped", async () => {
    expect(await run("scryptWork")).toMatch(/scrypt is limited/);
    expect(await run("modulus")).toMatch(/512 to 8192/);
    const dsa = generateKeyPairSync("dsa", { modulusLength: 1024, divisorLength: 160 }).privateKey;
    expect(await read(dsa.export(pem), {})).toMatch(/not offered/);
  });

  it("refuses a key whose passphrase would be hashed too often", async () => {
    const der = { type: "pkcs8", format: "der" } as const;
    const key = privateKey.export({ ...der, ...locking });
    // The salt gives up two of its bytes to the count that follows it, so that no other length changes.
    const longer = key
      .toString("hex")
      .replace(
        /04(08|10)....((?:..){6}|(?:..){14})02020800/,
        (_, size, salt) => `04${size === "08" ? "06" : "0e"}${salt}02047fffffff`,
      );
    expect(await read(Buffer.from(longer, "hex"), { ...der, passphrase: "right" })).toMatch(/2,000,000 iterations/);
  });

  it.each(["pkcs8", "sec1"] as const)("asks no terminal for the passphrase of a %s key", async (type) => {
    const key = privateKey.export({ type, format: "pem", ...locking });
    expect(await read(key, {})).toMatch(/Passphrase required/);
    expect(await read(key, { passphrase: "wrong" })).not.toBe("private");
    expect(await read(key, { passphrase: "right" })).toBe("private");
  });
});

it("takes the public key out of a certificate", async () => {
  await host.deploy({
    "subject-key.mjs": `
      import { createPublicKey } from "node:crypto";
      export default (pem) => createPublicKey(pem).export({ format: "jwk" });`,
  });
  const issuer = await certify("issuer", { ca: true });
  const { pem, keys } = await certify("subject", { issuer });
  const { kty, crv, x, y } = await crypto.subtle.exportKey("jwk", keys.publicKey);
  expect(await host.client.call("subject-key", pem + issuer.pem)).toEqual({ kty, crv, x, y });
});

it("loads only the parts that a function uses", async () => {
  // A module's exports are marked with Object.defineProperty as it loads, and the stack then names it.
  await host.deploy({
    "frugal.mjs": `
      import { createHash } from "node:crypto";
      export default async () => {
        const loaded = new Set();
        const define = Object.defineProperty;
        Object.defineProperty = (...inputs) => {
          loaded.add(/tfaas:runtime\\/([\\w/.-]+)/.exec(new Error().stack)?.[1]);
          return define(...inputs);
        };
        await crypto.subtle.digest("SHA-256", crypto.getRandomValues(new Uint8Array(8)));
        createHash("sha256").update("text").digest("hex");
        return [...loaded];
      };`,
  });
  const loaded = (await host.client.call("frugal", null)) as string[];
  expect(loaded).toEqual(expect.arrayContaining(["web/crypto/subtle", "node/crypto/hash"]));
  expect(loaded.filter((name) => /stream|key|algorithm|buffer\/buffer/.test(name))).toEqual([]);
});
