import { createPublicKey, type KeyObject } from "node:crypto";
import { attempt, type Random } from "../../support/probe.js";
import { damaged, ecKey, key25519, pickCurve, rsaKey } from "./crypto-keys.js";

const { subtle } = crypto;
const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const USAGES = ["encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey"];
const data = (random: Random) => random.bytes(random.int(0, 200));
const facts = ({ type, extractable, algorithm, usages }: CryptoKey) => ({
  type,
  extractable,
  algorithm,
  usages: [...usages].sort(),
});
const aesKey = (random: Random, name: string, usages: string[]) =>
  subtle.importKey("raw", random.bytes(random.pick([16, 24, 32])), name, true, usages);

function importPair(key: KeyObject, algorithm: object, privateUsages: string[], publicUsages: string[]) {
  return Promise.all([
    subtle.importKey("pkcs8", key.export({ type: "pkcs8", format: "der" }), algorithm, true, privateUsages),
    subtle.importKey(
      "spki",
      createPublicKey(key).export({ type: "spki", format: "der" }),
      algorithm,
      true,
      publicUsages,
    ),
  ]);
}

function anyPair(random: Random) {
  const [hash, namedCurve] = [random.pick(HASHES), pickCurve(random)];
  return random.pick([
    () => importPair(rsaKey(), { name: random.pick(["RSASSA-PKCS1-v1_5", "RSA-PSS"]), hash }, ["sign"], ["verify"]),
    () => importPair(rsaKey(), { name: "RSA-OAEP", hash }, ["decrypt"], ["encrypt"]),
    () => importPair(ecKey(random, namedCurve), { name: "ECDSA", namedCurve }, ["sign"], ["verify"]),
    () => importPair(ecKey(random, namedCurve), { name: "ECDH", namedCurve }, ["deriveBits"], []),
    () => importPair(key25519(random, "Ed25519"), { name: "Ed25519" }, ["sign"], ["verify"]),
    () => importPair(key25519(random, "X25519"), { name: "X25519" }, ["deriveKey"], []),
  ])();
}

export function randomValues(random: Random) {
  const Type = random.pick([Uint8Array, Uint8ClampedArray, Int16Array, BigInt64Array, Float32Array]);
  const whole = new Uint8Array(80);
  const view = new Type(whole.buffer, 8, 64 / Type.BYTES_PER_ELEMENT);
  return [
    attempt(() => crypto.getRandomValues(view) === view),
    [whole.subarray(0, 8), whole.subarray(8, 72), whole.subarray(72)].map((part) => part.some(Boolean)),
    attempt(() => crypto.getRandomValues(new Uint8Array(random.int(65535, 65538))).length),
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
  ];
}

export function digests(random: Random) {
  const name = random.pick([...HASHES, "sha-256", "MD5"]);
  const bytes = random.bytes(100);
  const source = random.pick([bytes, bytes.buffer, bytes.subarray(7, 70), new DataView(bytes.buffer, 9), "text"]);
  return subtle.digest(random.bool() ? name : { name }, source);
}

export async function hmacs(random: Random) {
  const algorithm = { name: "HMAC", hash: random.pick(HASHES) };
  const key = await subtle.importKey("raw", data(random), algorithm, true, ["sign", "verify"]);
  const message = data(random);
  const tag = new Uint8Array(await subtle.sign("HMAC", key, message));
  const verdicts = [tag, damaged(random, tag), tag.subarray(1)].map((claimed) =>
    subtle.verify("HMAC", key, claimed, message),
  );
  return [facts(key), await subtle.exportKey("jwk", key), tag, await Promise.all(verdicts)];
}

export async function aes(random: Random) {
  const algorithm = random.pick([
    { name: "AES-CBC", iv: random.bytes(random.pick([16, 16, 16, 12])) },
    {
      name: "AES-CTR",
      counter: random.bytes(16).fill(255, random.int(8, 15)),
      length: random.pick([2, 4, 9, 64, 128, 0]),
    },
    {
      name: "AES-GCM",
      iv: random.bytes(random.pick([12, 16, 64])),
      additionalData: data(random),
      tagLength: random.pick([32, 96, 128, 100]),
    },
  ]);
  const key = await aesKey(random, algorithm.name, ["encrypt", "decrypt"]);
  const sealed = new Uint8Array(await subtle.encrypt(algorithm, key, data(random)));
  const opened = [sealed, damaged(random, sealed), sealed.subarray(0, 3)].map((input) =>
    attempt(() => subtle.decrypt(algorithm, key, input)),
  );
  return [facts(key), sealed, await Promise.all(opened)];
}

export async function keyWrapping(random: Random) {
  const wrapper = await aesKey(random, "AES-KW", ["wrapKey", "unwrapKey"]);
  const wrapped = await subtle.wrapKey("raw", await aesKey(random, "AES-GCM", ["encrypt"]), wrapper, "AES-KW");
  const input = random.bool(0.7) ? wrapped : damaged(random, new Uint8Array(wrapped));
  const key = await subtle.unwrapKey("raw", input, wrapper, "AES-KW", "AES-CBC", true, ["decrypt"]);
  return [wrapped, await subtle.exportKey("jwk", key)];
}

export async function derivation(random: Random) {
  const name = random.pick(["HKDF", "PBKDF2"]);
  const algorithm = {
    name,
    hash: random.pick(HASHES),
    salt: data(random),
    info: data(random),
    iterations: random.int(0, 20),
  };
  const base = await subtle.importKey("raw", data(random), name, false, ["deriveBits", "deriveKey"]);
  const key = await subtle.deriveKey(algorithm, base, { name: "HMAC", hash: random.pick(HASHES) }, true, ["sign"]);
  const bits = await attempt(() => subtle.deriveBits(algorithm, base, random.pick([0, 8, 256, 2056, 13, null])));
  return [facts(key), await subtle.exportKey("raw", key), bits];
}

export async function agreement(random: Random) {
  const [name, namedCurve] = [random.pick(["ECDH", "X25519"]), pickCurve(random)];
  const pair = () =>
    importPair(
      name === "ECDH" ? ecKey(random, namedCurve) : key25519(random, "X25519"),
      { name, namedCurve },
      ["deriveBits"],
      [],
    );
  const [[ours], theirs] = [await pair(), await pair()];
  return subtle.deriveBits(
    { name, public: theirs[random.bool(0.9) ? 1 : 0] },
    ours,
    random.pick([null, 0, 100, 256, 600]),
  );
}

export async function keyFormats(random: Random) {
  const key = random.pick(await anyPair(random));
  const results: unknown[] = [facts(key), facts(structuredClone(key))];
  for (const format of ["raw", "spki", "pkcs8", "jwk"]) {
    const exported = await subtle.exportKey(format, key).catch(() => undefined);
    results.push(
      exported,
      exported && facts(await subtle.importKey(format, exported, key.algorithm, false, key.usages)),
    );
  }
  return results;
}

export async function wrongImports(random: Random) {
  const key = random.pick(await anyPair(random));
  const jwk = await subtle.exportKey("jwk", key);
  const load = (changes: object, usages = key.usages) =>
    attempt(() => subtle.importKey("jwk", { ...jwk, ...changes }, key.algorithm, true, usages).then(facts));
  const changes = [
    { kty: "oct" },
    { ext: false },
    { use: "sig" },
    { use: "enc" },
    { key_ops: [] },
    { alg: "none" },
    { x: undefined, n: undefined },
  ];
  return Promise.all([...changes.map((change) => load(change)), load({ key_ops: undefined }, [random.pick(USAGES)])]);
}

export async function fixedSignatures(random: Random) {
  const name = random.pick(["RSASSA-PKCS1-v1_5", "RSA-PSS", "Ed25519"]);
  const algorithm = { name, hash: random.pick(HASHES), saltLength: 0 };
  const [signer, verifier] = await importPair(
    name === "Ed25519" ? key25519(random, name) : rsaKey(),
    algorithm,
    ["sign"],
    ["verify"],
  );
  const message = data(random);
  const signature = new Uint8Array(await subtle.sign(algorithm, signer, message));
  const verdicts = [signature, damaged(random, signature), data(random)].map((claimed) =>
    subtle.verify(algorithm, verifier, claimed, message),
  );
  return [signature, await Promise.all(verdicts), await attempt(() => subtle.sign(algorithm, verifier, message))];
}

export async function generation(random: Random) {
  const name = random.pick(["AES-GCM", "AES-KW", "HMAC", "ECDSA", "ECDH", "Ed25519", "X25519"]);
  const algorithm = { name, hash: "SHA-256", length: random.pick([128, 256]), namedCurve: pickCurve(random) };
  const describe = (made: CryptoKey | CryptoKeyPair) =>
    "privateKey" in made ? [facts(made.privateKey), facts(made.publicKey)] : facts(made);
  const extractable = random.bool();
  return Promise.all(
    USAGES.map((usage) => attempt(() => subtle.generateKey(algorithm, extractable, [usage]).then(describe))),
  );
}
