// The many ways in which Node takes a public or a private key.
import type { Bytes } from "../../web/crypto/hash-ops.js";
import { AsymmetricKey } from "../../web/crypto/keys/asymmetric-key.js";
import { keyFromJwk } from "../../web/crypto/keys/jwk.js";
import { readPem } from "../../web/crypto/keys/key-ops.js";
import { isObject } from "../../web/webidl.js";
import { codedError, invalidType, invalidValue } from "../errors.js";
import { isBinary, toBytes, withCodes } from "./common.js";
import type { KeyEncoding } from "./key-export.js";
import { materialOf, toKeyObject, wrongKeyType, type KeyObject } from "./key-object.js";

const PUBLIC_LABELS = ["PUBLIC KEY", "RSA PUBLIC KEY", "CERTIFICATE"];
const PRIVATE_LABELS = ["PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"];
/** The structures that each `type` of DER can be. */
const DER_LABELS = new Map<unknown, string[]>([
  ["spki", ["PUBLIC KEY"]],
  ["pkcs1", ["RSA PRIVATE KEY", "RSA PUBLIC KEY"]],
  ["pkcs8", ["PRIVATE KEY", "ENCRYPTED PRIVATE KEY"]],
  ["sec1", ["EC PRIVATE KEY"]],
]);

export function createPrivateKey(input: unknown): KeyObject {
  return toKeyObject(toAsymmetricKey(input, "private"));
}

export function createPublicKey(input: unknown): KeyObject {
  return toKeyObject(toAsymmetricKey(input, "public").toPublic());
}

/** A private key will do where a public one is needed. */
export function toAsymmetricKey(input: unknown, needed: "public" | "private"): AsymmetricKey {
  const isBare = !isObject(input) || isBinary(input) || materialOf(input) !== undefined;
  const options = (isBare ? { key: input } : input) as KeyEncoding & { key: unknown };
  const isPrivate = needed === "private";
  const material = materialOf(options.key);
  if (material) {
    if (!ArrayBuffer.isView(material) && (material.isPrivate || !isPrivate)) return material;
    throw wrongKeyType(material, isPrivate ? "private" : "private or public");
  }
  const { format = "pem", type, encoding } = options;
  if (format === "jwk") return readJwk(options.key, isPrivate);

  const bytes = toBytes(options.key, "key", encoding);
  const passphrase = options.passphrase == null ? undefined : toBytes(options.passphrase, "passphrase", encoding);
  const labels = isPrivate ? PRIVATE_LABELS : [...PUBLIC_LABELS, ...PRIVATE_LABELS];
  if (format === "pem") return withCodes(() => readFromPem(bytes, labels, passphrase));
  if (format !== "der") throw invalidValue("options.format", format);
  const [first, second] = DER_LABELS.get(type)?.filter((label) => labels.includes(label)) ?? [];
  if (first === undefined) throw invalidValue("options.type", type);
  return withCodes(() => {
    try {
      return AsymmetricKey.read(first, bytes);
    } catch (error) {
      if (second === undefined || (error as Error).name !== "OperationError") throw error;
      return AsymmetricKey.read(second, bytes, passphrase);
    }
  });
}

function readFromPem(pem: Uint8Array, labels: string[], passphrase?: Uint8Array): AsymmetricKey {
  const blocks = readPem(pem, passphrase);
  const label = labels.find((wanted) => blocks.includes(wanted));
  if (label !== undefined) return AsymmetricKey.read(label, blocks[blocks.indexOf(label) + 1] as Bytes, passphrase);
  throw codedError(Error, "ERR_OSSL_UNSUPPORTED", `Expected PEM with one of: ${labels.join(", ")}`);
}

function readJwk(jwk: unknown, isPrivate: boolean): AsymmetricKey {
  if (!isObject(jwk)) throw invalidType("key.key", "of type object", jwk);
  try {
    return keyFromJwk(jwk, isPrivate);
  } catch (error) {
    throw codedError(TypeError, "ERR_CRYPTO_INVALID_JWK", `Invalid JWK: ${(error as Error).message}`);
  }
}
