// What each algorithm provides, and how an argument leads to one.
import { DOMException } from "../dom-exception.js";
import { aesCbc, aesCtr, aesGcm, aesKw } from "./algorithms/aes.js";
import { ed25519, x25519 } from "./algorithms/curve25519.js";
import { ecdh, ecdsa } from "./algorithms/ec.js";
import { hmac } from "./algorithms/hmac.js";
import { hkdf, pbkdf2 } from "./algorithms/kdf.js";
import { rsaOaep, rsaPkcs1, rsaPss } from "./algorithms/rsa.js";
import { fail, findName } from "./arguments.js";
import type { Key, KeyState, Usage } from "./crypto-key.js";
import type { Bytes, ByteSource } from "./hash-ops.js";
import type { Jwk } from "./keys/jwk.js";
import { readParameters, type Members, type Parameters } from "./parameters.js";

export type Format = "raw" | "spki" | "pkcs8" | "jwk";
export type KeyData = { format: "jwk"; jwk: Jwk } | { format: Exclude<Format, "jwk">; bytes: Bytes };

interface Step<Inputs extends unknown[], Output> {
  members?: Members;
  run(parameters: Parameters, ...inputs: Inputs): Output;
}

interface Steps<Material> {
  encrypt: Step<[key: Key<Material>, data: ByteSource], Bytes>;
  decrypt: Step<[key: Key<Material>, data: ByteSource], Bytes>;
  wrapKey: Step<[key: Key<Material>, data: ByteSource], Bytes>;
  unwrapKey: Step<[key: Key<Material>, data: ByteSource], Bytes>;
  sign: Step<[key: Key<Material>, data: ByteSource], Bytes>;
  verify: Step<[key: Key<Material>, data: ByteSource, signature: Bytes], boolean>;
  deriveBits: Step<[key: Key<Material>, lengthBits: number | null], Bytes>;
  /** Of a pair, gives the private key. */
  generateKey: Step<[], Key<Material>>;
  importKey: Step<[data: KeyData], Key<Material>>;
  /** In bits. Null for all that there are. */
  keyLength: Step<[], number | null>;
}

export interface Algorithm<Material = Key["material"]> extends Partial<Steps<Material>> {
  /** What a secret or private key may be used for. */
  usages: Usage[];
  /** Present if the keys come in pairs. */
  publicUsages?: Usage[];
  formats: Format[];
  /** The values that a JWK's "alg" may have; export writes the first. If absent, any will do. */
  jwkAlgorithms?(key: Key<Material>): string[];
}

// Functions, so that only the module that is asked for loads.
const ALGORITHMS = {
  "AES-CBC": () => aesCbc,
  "AES-CTR": () => aesCtr,
  "AES-GCM": () => aesGcm,
  "AES-KW": () => aesKw,
  ECDH: () => ecdh,
  ECDSA: () => ecdsa,
  Ed25519: () => ed25519,
  HKDF: () => hkdf,
  HMAC: () => hmac,
  PBKDF2: () => pbkdf2,
  "RSA-OAEP": () => rsaOaep,
  "RSA-PSS": () => rsaPss,
  "RSASSA-PKCS1-v1_5": () => rsaPkcs1,
  X25519: () => x25519,
} satisfies Record<string, () => Algorithm>;
type Name = keyof typeof ALGORITHMS;

export function algorithmOf(key: Key): Algorithm {
  return ALGORITHMS[key.algorithm.name as Name]();
}

type AnySteps = Steps<Key["material"]>;

export interface Operation<Kind extends keyof AnySteps> {
  algorithm: Algorithm;
  parameters: Parameters;
  step: AnySteps[Kind];
}

/** The standard's "normalize an algorithm", for the first of `kinds` that it has. */
export function normalize<Kind extends keyof AnySteps>(identifier: unknown, ...kinds: Kind[]): Operation<Kind> {
  const name = findName(identifier, Object.keys(ALGORITHMS) as Name[]);
  const algorithm: Algorithm = ALGORITHMS[name]();
  const steps: Partial<AnySteps> = algorithm;
  const step = kinds.map((kind) => steps[kind]).find(Boolean);
  if (!step) fail("NotSupportedError", `${name} has no operation "${kinds[0]}"`);
  return { algorithm, parameters: readParameters(name, identifier, step.members ?? {}), step };
}

export function expectUsable(key: KeyState, { name }: Parameters, usage: Usage): void {
  if (key.algorithm.name !== name) fail("InvalidAccessError", `The key is for ${key.algorithm.name}, not ${name}`);
  if (!key.usages.includes(usage)) fail("InvalidAccessError", `The key's usages do not include "${usage}"`);
}

/** Gives the failure of an op the name that the standard has for it. */
export function failingAs<T>(name: "OperationError" | "DataError", action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof DOMException) throw error;
    return fail(name, (error as Error).message);
  }
}
