import crypto from "node:crypto";
import { Readable, Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { Random } from "../../support/probe.js";
import { damaged, ecKey, key25519, pickCurve, pssKey, rsaKey } from "./crypto-keys.js";

const HASHES = [
  "md5",
  "sha1",
  "SHA-256",
  "RSA-SHA256",
  "sha384",
  "sha512",
  "sha512-256",
  "sha3-256",
  "ripemd160",
  "blake2b512",
];
const ENCODINGS = [undefined, "hex", "base64", "base64url", "latin1", "buffer"];
const data = (random: Random) => random.bytes(random.int(0, 100));
const anyKey = (random: Random) =>
  random.pick([
    rsaKey,
    pssKey,
    () => ecKey(random),
    () => key25519(random, random.pick(["Ed25519", "X25519"] as const)),
  ])();

/** Like `attempt`, with the code that packages look at. */
function coded(action: () => unknown): unknown {
  try {
    return action();
  } catch (error) {
    return { name: (error as Error).name, code: (error as { code?: string }).code };
  }
}

export function hashes(random: Random) {
  const name = random.pick([...HASHES, "shake128", "shake256"]);
  const options = name.startsWith("shake") ? { outputLength: random.int(0, 300) } : undefined;
  const hash = crypto
    .createHash(name, options)
    .update(random.string(20), random.pick([undefined, "utf16le", "latin1"]));
  const copy = hash.copy(options).update(new DataView(data(random).buffer));
  return [
    hash.digest(random.pick(ENCODINGS)),
    copy.digest(),
    crypto.hash(random.pick(HASHES), random.string(9), random.pick(ENCODINGS)),
    [
      () => hash.digest(),
      () => hash.update(""),
      () => hash.copy(),
      () => crypto.createHash("sha1").update(1),
      () => crypto.createHash("none"),
    ].map(coded),
  ];
}

export function hmacs(random: Random) {
  const key = random.pick([data(random), random.string(200), "", crypto.createSecretKey(data(random))]);
  const hmac = crypto.createHmac(random.pick(HASHES), key).update(data(random));
  return [
    hmac.digest(random.pick(ENCODINGS)),
    coded(() => hmac.update("")),
    coded(() => crypto.createHmac("sha1", undefined)),
  ];
}

export function ciphers(random: Random) {
  const mode = random.pick(["cbc", "ctr", "ecb", "cfb", "cfb8", "ofb", "gcm", "gcm"]);
  const name = random.pick([
    `aes-${random.pick([128, 192, 256])}-${mode}`,
    `aes-256-${mode}`,
    random.pick(["chacha20-poly1305", "aes256", "des-ede3-cbc"]),
  ]);
  const info = crypto.getCipherInfo(name);
  const [key, iv, aad] = [
    random.bytes(info.keyLength),
    info.ivLength ? random.bytes(info.ivLength) : null,
    data(random),
  ];
  const options = /gcm|poly/.test(name) ? { authTagLength: random.pick([12, 16]) } : undefined;
  const [pads, encoding] = [random.bool(0.8), random.pick(["hex", "base64", "latin1"])];
  const cipher = crypto.createCipheriv(name, key, iv, options).setAutoPadding(pads);
  if (options) cipher.setAAD(aad);
  const pieces = random
    .split(Buffer.from(random.string(30)), 20)
    .map((piece) => cipher.update(piece, undefined, encoding));
  const last = coded(() => cipher.final(encoding));
  if (typeof last !== "string") return last;
  const sealed = Buffer.from(pieces.join("") + last, encoding);
  const open = (input: Uint8Array) => {
    const decipher = crypto.createDecipheriv(name, key, iv, options).setAutoPadding(pads);
    if (options) decipher.setAAD(aad).setAuthTag(cipher.getAuthTag());
    return (
      random
        .split(input)
        .map((piece) => decipher.update(piece, undefined, "utf8"))
        .join("") + decipher.final("utf8")
    );
  };
  return [
    { ...info },
    pieces,
    last,
    coded(() => cipher.getAuthTag()),
    open(sealed),
    coded(() => open(damaged(random, sealed))),
  ];
}

export function cipherMisuse(random: Random) {
  const gcm = (make: typeof crypto.createCipheriv) => make("aes-128-gcm", random.bytes(16), random.bytes(12));
  return [
    () => crypto.createCipheriv("none", "", ""),
    () => crypto.createCipheriv("aes-128-cbc", random.bytes(15), random.bytes(16)),
    () => crypto.createCipheriv("aes-128-cbc", random.bytes(16), random.bytes(random.int(0, 15))),
    () => crypto.createCipheriv("aes-128-cbc", random.bytes(16), random.bytes(16)).setAAD(data(random)),
    () => gcm(crypto.createCipheriv).getAuthTag(),
    () => gcm(crypto.createDecipheriv).final(),
    () => gcm(crypto.createDecipheriv).setAuthTag(random.bytes(random.int(0, 15))),
  ].map(coded);
}

export async function streams(random: Random) {
  const [key, iv, pieces] = [random.bytes(32), random.bytes(16), random.split(data(random))];
  const hash = crypto.createHash("sha256");
  const received: Buffer[] = [];
  await pipeline(
    Readable.from(pieces),
    crypto.createCipheriv("aes-256-cbc", key, iv),
    crypto.createDecipheriv("aes-256-cbc", key, iv),
    crypto.createHmac("sha1", key),
    hash,
    async (source) => {
      for await (const chunk of source) received.push(chunk);
    },
  );
  const signer = crypto.createSign("sha256");
  await pipeline(Readable.from(pieces), signer);
  const direct = crypto.createHash("md5").setEncoding("hex");
  direct.end(random.string(9));
  return [
    received,
    signer.sign(rsaKey(), "base64"),
    direct.read(),
    hash instanceof Transform,
    hash instanceof crypto.Hash,
  ];
}

export function keyObjects(random: Random) {
  const pair = anyKey(random);
  const key = random.bool() ? pair : crypto.createPublicKey(pair);
  const read = key.type === "private" ? crypto.createPrivateKey : crypto.createPublicKey;
  const encodings = ["pem", "der"].flatMap((format) =>
    ["spki", "pkcs1", "pkcs8", "sec1"].map((type) => ({ format, type })),
  );
  const forms = [...encodings, { format: "jwk" }].map((encoding) =>
    coded(() => {
      const exported = key.export(encoding);
      return [exported, read({ key: exported, ...encoding }).equals(key)];
    }),
  );
  return [
    key.type,
    key.asymmetricKeyType,
    key.asymmetricKeyDetails,
    String(key),
    structuredClone(key).equals(pair),
    forms,
  ];
}

export async function secretKeys(random: Random) {
  const key = crypto.createSecretKey(random.bytes(32));
  const cryptoKey = await crypto.subtle.importKey("raw", key.export(), "AES-GCM", true, ["encrypt"]);
  return [
    [key.type, key.symmetricKeySize, key.export({ format: "jwk" }), crypto.KeyObject.from(cryptoKey).equals(key)],
    await crypto.webcrypto.subtle.exportKey("raw", key.toCryptoKey("AES-CBC", true, ["decrypt"])),
    [
      () => crypto.createPrivateKey(random.string(30, "abc")),
      () => crypto.createPublicKey(key),
      () => crypto.sign("sha1", "", key),
    ].map(coded),
  ];
}

export function fixedSignatures(random: Random) {
  const [name, message] = [random.pick(["sha1", "RSA-SHA256", "sha512", "sha3-256"]), data(random)];
  const options = {
    key: rsaKey(),
    ...(random.bool() && { padding: crypto.constants.RSA_PKCS1_PSS_PADDING, saltLength: 0 }),
  };
  const signature = crypto.createSign(name).update(message).sign(options);
  const edwards = key25519(random, "Ed25519");
  return [
    [
      signature,
      crypto.sign(name, message, options),
      crypto.sign(null, message, edwards),
      crypto.privateEncrypt(options.key, message),
    ],
    [signature, damaged(random, signature), data(random)].map((claimed) =>
      crypto.createVerify(name).update(message).verify(options, claimed),
    ),
    coded(() => crypto.createSign(name).sign(crypto.createPublicKey(options.key))),
    coded(() => crypto.createSign(name).sign(edwards)),
    coded(() => crypto.publicEncrypt(options.key, random.bytes(250))),
    coded(() => crypto.privateDecrypt(options.key, random.bytes(256).fill(0, 0, 1))),
  ];
}

export function agreement(random: Random) {
  const name = random.pick(["prime256v1", "secp256k1", "secp384r1", "secp521r1"]);
  const [ours, theirs] = [crypto.createECDH(name), crypto.createECDH(name)];
  for (const side of [ours, theirs]) side.setPrivateKey(random.bytes(31));
  const point = theirs.getPublicKey(undefined, random.pick(["compressed", "uncompressed", "hybrid"]));
  const curve = pickCurve(random);
  const make = random.pick([() => ecKey(random, curve), () => key25519(random, "X25519")]);
  return [
    [
      point,
      ours.getPrivateKey("hex"),
      ours.computeSecret(point),
      crypto.ECDH.convertKey(point, name, undefined, "hex"),
    ],
    [() => ours.computeSecret(damaged(random, theirs.getPublicKey())), () => ours.setPrivateKey(Buffer.alloc(32))].map(
      coded,
    ),
    crypto.diffieHellman({ privateKey: make(), publicKey: crypto.createPublicKey(make()) }),
  ];
}

export async function derivation(random: Random) {
  const [name, size] = [random.pick(HASHES), random.int(1, 200)];
  const options = { N: random.pick([2, 16, 64, 100, 2 ** 20]), r: random.int(1, 4), p: random.int(1, 3) };
  return [
    await promisify(crypto.pbkdf2)(random.string(200), data(random), random.int(1, 30), size, name),
    await promisify(crypto.hkdf)(name, data(random), data(random), random.string(20), size),
    await promisify(crypto.scrypt)(data(random), "salt", size, { cost: 16 }),
    coded(() => crypto.scryptSync(random.string(9), data(random), size, options)),
    [
      () => crypto.pbkdf2Sync("", "", 0, 1, name),
      () => crypto.pbkdf2Sync("", "", 1, 1, "none"),
      () => crypto.hkdfSync(name, "", "", "", 20000),
    ].map(coded),
  ];
}

export async function randomness(random: Random) {
  const min = random.int(-9, 9);
  const filled = crypto.randomFillSync(new Uint32Array(8), random.int(0, 3), random.int(2, 5));
  const [first, second] = [random.bytes(2), random.bytes(random.int(1, 2))];
  return [
    [...new Set(Array.from({ length: 200 }, () => crypto.randomInt(min, min + 3)))].sort(),
    [Array.from(filled, Boolean), (await promisify(crypto.randomBytes)(random.int(0, 99))).length],
    (await promisify(crypto.generateKey)("hmac", { length: random.int(8, 999) })).symmetricKeySize,
    Object.values(await promisify(crypto.generateKeyPair)("ed25519")).map((key) => key.type),
    [
      () => crypto.randomBytes(-1),
      () => crypto.randomInt(min, min),
      () => crypto.timingSafeEqual(first, second),
      () => crypto.timingSafeEqual(first, first),
    ].map(coded),
  ];
}
