// Schemes whose output differs from run to run, and so cannot be compared. One side seals, and the other opens.
import crypto from "node:crypto";
import { Random } from "../../support/random.js";

const { subtle } = crypto.webcrypto;
const hex = (bytes: ArrayBuffer | Uint8Array) => Buffer.from(new Uint8Array(bytes)).toString("hex");
const unhex = (text: string) => Buffer.from(text, "hex");
const RSA = { modulusLength: 1280, publicExponent: Uint8Array.of(1, 0, 1) };

/** Both sides draw the same parameters from the seed. `open` gives whether it got the message. */
type Scheme = (random: Random, message: Buffer) => { seal(): unknown; open(sealed: string[]): unknown };

const webSignature: Scheme = (random, message) => {
  const name = random.pick(["ECDSA", "ECDSA", "RSA-PSS", "Ed25519"]);
  const namedCurve = random.pick(["P-256", "P-384", "P-521"]);
  const algorithm = {
    name,
    ...RSA,
    namedCurve,
    hash: random.pick(["SHA-1", "SHA-256", "SHA-512"]),
    saltLength: random.int(0, 40),
  };
  return {
    async seal() {
      const { publicKey, privateKey } = await subtle.generateKey(algorithm, false, ["sign", "verify"]);
      return [hex(await subtle.exportKey("spki", publicKey)), hex(await subtle.sign(algorithm, privateKey, message))];
    },
    open: async ([key, signature]) =>
      subtle.verify(
        algorithm,
        await subtle.importKey("spki", unhex(key), algorithm, false, ["verify"]),
        unhex(signature),
        message,
      ),
  };
};

const webWrapping: Scheme = (random, message) => {
  const name = random.pick(["RSA-OAEP", "AES-KW", "AES-GCM"]);
  const algorithm = {
    name,
    ...RSA,
    hash: "SHA-256",
    label: random.bytes(random.int(0, 9)),
    iv: random.bytes(12),
    length: 256,
  };
  const [format, hmac] = [name === "RSA-OAEP" ? "raw" : "jwk", { name: "HMAC", hash: "SHA-256" }];
  return {
    async seal() {
      const made = await subtle.generateKey(algorithm, true, ["wrapKey", "unwrapKey"]);
      const key = await subtle.importKey("raw", message, hmac, true, ["sign"]);
      const wrapped = await subtle.wrapKey(format, key, made.publicKey ?? made, algorithm);
      return [JSON.stringify(await subtle.exportKey("jwk", made.privateKey ?? made)), hex(wrapped)];
    },
    async open([jwk, wrapped]) {
      const unwrapper = await subtle.importKey("jwk", JSON.parse(jwk), algorithm, false, ["unwrapKey"]);
      const key = await subtle.unwrapKey(format, unhex(wrapped), unwrapper, algorithm, hmac, true, ["sign"]);
      return hex(await subtle.exportKey("raw", key)) === hex(message);
    },
  };
};

const nodeSignature: Scheme = (random, message) => {
  const type = random.pick(["ec", "ec", "rsa", "rsa-pss", "ed448"]);
  const namedCurve = random.pick(["P-256", "secp256k1", "secp521r1", "brainpoolP256r1"]);
  const hash = type === "ed448" ? null : random.pick(["sha1", "sha256", "sha384"]);
  const options = { dsaEncoding: random.pick(["der", "ieee-p1363"]), padding: type === "rsa" ? 6 : undefined };
  return {
    seal() {
      const publicKeyEncoding = { type: "spki", format: "pem" };
      const pair = crypto.generateKeyPairSync(type, {
        namedCurve,
        modulusLength: 1024,
        hashAlgorithm: hash,
        publicKeyEncoding,
      });
      return [pair.publicKey, hex(crypto.sign(hash, message, { key: pair.privateKey, ...options }))];
    },
    open: ([key, signature]) => crypto.verify(hash, message, { key, ...options }, unhex(signature)),
  };
};

const nodeEncryptedKey: Scheme = (random, message) => {
  const encoding = random.pick([
    { type: "pkcs8", format: "pem" },
    { type: "pkcs8", format: "der" },
    { type: "pkcs1", format: "pem" },
  ]);
  const [cipher, passphrase] = [random.pick(["aes-128-cbc", "aes-256-cbc", "des3"]), `${random.string(9, "aé€")}!`];
  const oaep = { oaepHash: random.pick(["sha1", "sha256"]), oaepLabel: random.bytes(random.int(0, 9)) };
  return {
    seal() {
      const { publicKey, privateKey } = crypto.generateKeyPairSync("rsa", { modulusLength: 1024 });
      const locked = Buffer.from(privateKey.export({ ...encoding, cipher, passphrase }));
      return [hex(locked), hex(crypto.publicEncrypt({ key: publicKey, ...oaep }, message))];
    },
    open: ([key, sealed]) =>
      crypto.privateDecrypt({ key: unhex(key), ...encoding, passphrase, ...oaep }, unhex(sealed)).equals(message),
  };
};

export const schemes: Record<string, Scheme> = { webSignature, webWrapping, nodeSignature, nodeEncryptedKey };

/** Seals once for each seed; or, given what was sealed, opens it. */
export default function exchange({ scheme, seeds, sealed }: { scheme: string; seeds: number[]; sealed?: string[][] }) {
  return Promise.all(
    seeds.map((seed, index) => {
      const random = new Random(seed);
      const { seal, open } = schemes[scheme](random, Buffer.from(random.bytes(random.int(1, 60))));
      return sealed ? open(sealed[index]) : seal();
    }),
  );
}
