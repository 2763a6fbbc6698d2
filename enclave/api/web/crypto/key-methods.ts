// The methods of SubtleCrypto that make keys, or give them away.
import { decodeUtf8, encodeUtf8 } from "../utf8.js";
import { toDomString, toSequence } from "../webidl.js";
import { expectUsable, failingAs, normalize, type Format, type KeyData } from "./algorithm.js";
import { copyBytes, fail, isBufferSource, toBufferSource } from "./arguments.js";
import { makeCryptoKey, stateOf, USAGES, type CryptoKey, type Usage } from "./crypto-key.js";
import type { Bytes } from "./hash-ops.js";
import { expectAllowed, expectSomeUsage, exportData, importData, toJwk } from "./key-data.js";

export function generateKey(identifier: unknown, extractable: unknown, wantedUsages: unknown) {
  const usages = toUsages(wantedUsages);
  const { algorithm, step, parameters } = normalize(identifier, "generateKey");
  const publicUsages = algorithm.publicUsages ?? [];
  expectAllowed(usages, [...algorithm.usages, ...publicUsages]);
  const key = failingAs("OperationError", () => step.run(parameters));
  const among = (allowed: Usage[]) => usages.filter((usage) => allowed.includes(usage));
  expectSomeUsage(among(algorithm.usages));
  const secretKey = makeCryptoKey({ ...key, extractable: Boolean(extractable), usages: among(algorithm.usages) });
  if (ArrayBuffer.isView(key.material)) return secretKey;
  const material = key.material.toPublic();
  const publicKey = makeCryptoKey({ ...key, material, extractable: true, usages: among(publicUsages) });
  return { privateKey: secretKey, publicKey };
}

export function importKey(
  wantedFormat: unknown,
  data: unknown,
  identifier: unknown,
  extractable: unknown,
  wantedUsages: unknown,
): CryptoKey {
  const format = toFormat(wantedFormat);
  const source = isBufferSource(data) ? data : toJwk(data);
  const usages = toUsages(wantedUsages);
  const operation = normalize(identifier, "importKey");
  if (format === "jwk" && isBufferSource(source)) throw new TypeError("Expected a JSON Web Key");
  const keyData = format === "jwk" ? { format, jwk: source } : { format, bytes: copyBytes(toBufferSource(source)) };
  return importData(operation, keyData as KeyData, Boolean(extractable), usages);
}

export function exportKey(format: unknown, key: unknown) {
  const data = exportData(toFormat(format), stateOf(key));
  return data.format === "jwk" ? data.jwk : data.bytes.buffer;
}

export function deriveKey(
  identifier: unknown,
  baseKey: unknown,
  keyType: unknown,
  extractable: unknown,
  wantedUsages: unknown,
): CryptoKey {
  const [state, usages] = [stateOf(baseKey), toUsages(wantedUsages)];
  const { step, parameters } = normalize(identifier, "deriveBits");
  const importing = normalize(keyType, "importKey");
  const sizing = normalize(keyType, "keyLength");
  expectUsable(state, parameters, "deriveKey");
  const lengthBits = sizing.step.run(sizing.parameters);
  const bytes = failingAs("OperationError", () => step.run(parameters, state, lengthBits));
  return importData(importing, { format: "raw", bytes }, Boolean(extractable), usages);
}

export function wrapKey(wantedFormat: unknown, key: unknown, wrappingKey: unknown, identifier: unknown): ArrayBuffer {
  const [format, state, wrapper] = [toFormat(wantedFormat), stateOf(key), stateOf(wrappingKey)];
  const { step, parameters } = normalize(identifier, "wrapKey", "encrypt");
  expectUsable(wrapper, parameters, "wrapKey");
  const data = exportData(format, state);
  let json = data.format === "jwk" ? JSON.stringify(data.jwk) : "";
  // AES-KW takes only multiples of eight bytes, and JSON does not mind spaces.
  if (parameters.name === "AES-KW") json = json.padEnd(Math.ceil(json.length / 8) * 8);
  const bytes = data.format === "jwk" ? encodeUtf8(json) : data.bytes;
  return failingAs("OperationError", () => step.run(parameters, wrapper, bytes)).buffer;
}

export function unwrapKey(
  wantedFormat: unknown,
  wrapped: unknown,
  unwrappingKey: unknown,
  identifier: unknown,
  keyType: unknown,
  extractable: unknown,
  wantedUsages: unknown,
): CryptoKey {
  const [format, source] = [toFormat(wantedFormat), toBufferSource(wrapped)];
  const [wrapper, usages] = [stateOf(unwrappingKey), toUsages(wantedUsages)];
  const { step, parameters } = normalize(identifier, "unwrapKey", "decrypt");
  const importing = normalize(keyType, "importKey");
  expectUsable(wrapper, parameters, "unwrapKey");
  const bytes = failingAs("OperationError", () => step.run(parameters, wrapper, source));
  const data = format === "jwk" ? { format, jwk: parseJwk(bytes) } : { format, bytes };
  return importData(importing, data, Boolean(extractable), usages);
}

function parseJwk(bytes: Bytes) {
  try {
    return toJwk(JSON.parse(decodeUtf8(bytes)));
  } catch {
    // JSON's own message would quote the key.
    return fail("DataError", "What was unwrapped is not a JSON Web Key");
  }
}

function toEnum<T extends string>(value: unknown, allowed: readonly T[]): T {
  const text = toDomString(value) as T;
  if (!allowed.includes(text)) throw new TypeError(`Expected one of ${allowed.join(", ")}, and got "${text}"`);
  return text;
}

function toFormat(value: unknown): Format {
  return toEnum(value, ["raw", "spki", "pkcs8", "jwk"]);
}

function toUsages(value: unknown): Usage[] {
  const given = toSequence(value as unknown[]).map((usage) => toEnum(usage, USAGES));
  return USAGES.filter((usage) => given.includes(usage));
}
