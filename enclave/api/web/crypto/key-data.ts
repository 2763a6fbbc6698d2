// The rules for importing and exporting a key that all algorithms share.
import { toDictionary, toDomString, toSequence } from "../webidl.js";
import { algorithmOf, failingAs, type Algorithm, type Format, type KeyData, type Operation } from "./algorithm.js";
import { fail } from "./arguments.js";
import { makeCryptoKey, typeOf, type CryptoKey, type KeyState, type Usage } from "./crypto-key.js";
import { keyToJwk, type Jwk } from "./keys/jwk.js";

const JWK_TEXT_MEMBERS = [
  "alg",
  "crv",
  "d",
  "dp",
  "dq",
  "e",
  "k",
  "kty",
  "n",
  "p",
  "q",
  "qi",
  "use",
  "x",
  "y",
] as const;

export function toJwk(value: unknown): Jwk {
  const source = toDictionary(value as Record<string, unknown>);
  const { ext, key_ops } = source;
  const jwk: Jwk = {};
  for (const member of JWK_TEXT_MEMBERS) {
    const text = source[member];
    if (text !== undefined) jwk[member] = toDomString(text);
  }
  if (ext !== undefined) jwk.ext = Boolean(ext);
  if (key_ops !== undefined) jwk.key_ops = toSequence(key_ops as unknown[]).map(toDomString);
  return jwk;
}

export function expectAllowed(usages: Usage[], allowed: Usage[]): void {
  const wrong = usages.find((usage) => !allowed.includes(usage));
  if (wrong) fail("SyntaxError", `Such a key cannot be used for "${wrong}"`);
}

export function expectSomeUsage(usages: Usage[]): void {
  if (usages.length === 0) fail("SyntaxError", "A secret or private key needs at least one usage");
}

export function importData(
  { algorithm, step, parameters }: Operation<"importKey">,
  data: KeyData,
  extractable: boolean,
  usages: Usage[],
): CryptoKey {
  expectFormat(algorithm, parameters.name, data.format);
  const isPrivate = data.format === "jwk" ? data.jwk.d !== undefined : data.format === "pkcs8";
  expectAllowed(usages, (!isPrivate && algorithm.publicUsages) || algorithm.usages);
  if (extractable && !algorithm.generateKey) fail("SyntaxError", `A key for ${parameters.name} cannot be extractable`);
  const state = { ...failingAs("DataError", () => step.run(parameters, data)), extractable, usages };
  if (data.format === "jwk") checkJwk(data.jwk, algorithm, state);
  if (typeOf(state) !== "public") expectSomeUsage(usages);
  return makeCryptoKey(state);
}

function checkJwk({ alg, ext, key_ops, use }: Jwk, algorithm: Algorithm, key: KeyState): void {
  const refuse = (member: string) => fail("DataError", `The JSON Web Key's "${member}" does not allow this import`);
  if (use !== undefined && key.usages.length > 0 && use !== (algorithm.sign ? "sig" : "enc")) refuse("use");
  if (key_ops && new Set(key_ops).size !== key_ops.length) refuse("key_ops");
  if (key_ops && !key.usages.every((usage) => key_ops.includes(usage))) refuse("key_ops");
  if (ext === false && key.extractable) refuse("ext");
  if (alg !== undefined && algorithm.jwkAlgorithms?.(key).includes(alg) === false) refuse("alg");
}

export function exportData(format: Format, key: KeyState): KeyData {
  const algorithm = algorithmOf(key);
  const { name } = key.algorithm;
  if (!algorithm.generateKey) fail("NotSupportedError", `A key for ${name} cannot be exported`);
  if (!key.extractable) fail("InvalidAccessError", "The key is not extractable");
  expectFormat(algorithm, name, format);
  const { material } = key;
  if (format === "jwk") {
    // The standard reads "alg" for ECDSA, but never writes it.
    const alg = name === "ECDSA" ? undefined : algorithm.jwkAlgorithms?.(key)[0];
    return { format, jwk: { key_ops: [...key.usages], ext: true, ...(alg && { alg }), ...keyToJwk(material) } };
  }
  if (ArrayBuffer.isView(material)) return { format, bytes: material.slice() };
  if (material.isPrivate !== (format === "pkcs8"))
    fail("InvalidAccessError", `A ${typeOf(key)} key has no "${format}" form`);
  return { format, bytes: format === "raw" ? material.publicBytes() : material.write(format, "DER") };
}

function expectFormat({ formats }: Algorithm, name: string, format: Format): void {
  if (!formats.includes(format)) fail("NotSupportedError", `A key for ${name} has no "${format}" form`);
}
