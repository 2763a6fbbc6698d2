// The members of a JSON Web Key that hold the key itself (RFC 7518, 6, and RFC 8037).
import { concat } from "../bytes.js";
import { secretsEqual, type Bytes } from "../hash-ops.js";
import { AsymmetricKey, CURVES } from "./asymmetric-key.js";
import { keyParts, makeEcKey, makeRawKey, makeRsaKey, type KeyType } from "./key-ops.js";

const RSA_MEMBERS = ["n", "e", "d", "p", "q", "dp", "dq", "qi"] as const;
const RAW_TYPES = new Map<string, KeyType>([
  ["Ed25519", "ED25519"],
  ["Ed448", "ED448"],
  ["X25519", "X25519"],
  ["X448", "X448"],
]);

type BinaryMember = (typeof RSA_MEMBERS)[number] | "k" | "x" | "y";
export type Jwk = { [Member in BinaryMember | "kty" | "crv" | "alg" | "use"]?: string } & {
  ext?: boolean;
  key_ops?: string[];
};

export function secretFromJwk(jwk: Jwk): Bytes {
  if (jwk.kty !== "oct") throw new TypeError('Expected a JSON Web Key whose "kty" is "oct"');
  return decode(jwk, "k");
}

export function keyFromJwk(jwk: Jwk, isPrivate: boolean): AsymmetricKey {
  if (jwk.kty === "RSA") {
    const members = isPrivate ? RSA_MEMBERS : RSA_MEMBERS.slice(0, 2);
    return new AsymmetricKey(makeRsaKey(...members.map((member) => decode(jwk, member))), isPrivate);
  }
  const curve = jwk.kty === "EC" && CURVES.get(jwk.crv ?? "");
  const rawType = jwk.kty === "OKP" && RAW_TYPES.get(jwk.crv ?? "");
  const d = isPrivate ? decode(jwk, "d") : undefined;
  if (curve) {
    // Some writers drop a coordinate's leading zeros.
    const size = Math.ceil(Number(/\d{3}/.exec(curve)) / 8);
    const pad = (bytes: Bytes) => concat(new Uint8Array(Math.max(0, size - bytes.length)), bytes);
    const point = concat(Uint8Array.of(4), pad(decode(jwk, "x")), pad(decode(jwk, "y")));
    return new AsymmetricKey(makeEcKey(curve, point, d), isPrivate);
  }
  if (!rawType) throw new TypeError('The JSON Web Key\'s "kty" and "crv" name no key that is offered');
  const x = decode(jwk, "x");
  const key = new AsymmetricKey(makeRawKey(rawType, d ?? x, isPrivate), isPrivate);
  if (!secretsEqual(key.publicBytes(), x)) throw new TypeError('The JSON Web Key\'s "x" and "d" do not match');
  return key;
}

/** Empty if JOSE has no form for the key. */
export function keyToJwk(key: Bytes | AsymmetricKey): Jwk {
  if (ArrayBuffer.isView(key)) return { kty: "oct", k: encode(key) };
  const parts = keyParts(key.handle, key.isPrivate);
  if (key.type === "RSA") {
    return { kty: "RSA", ...Object.fromEntries(parts.map((part, index) => [RSA_MEMBERS[index], encode(part)])) } as Jwk;
  }
  const [point, scalar] = parts;
  const crv = [...CURVES, ...RAW_TYPES].find(([, name]) => name === (key.curve ?? key.type))?.[0];
  if (crv === undefined) return {};
  const d = key.isPrivate && { d: encode(scalar) };
  if (key.type !== "EC") return { crv, ...d, x: encode(point), kty: "OKP" };
  const middle = (point.length + 1) / 2;
  return { kty: "EC", x: encode(point.subarray(1, middle)), y: encode(point.subarray(middle)), crv, ...d };
}

function encode(bytes: Uint8Array): string {
  return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
}

/** Like Node, takes plain base64 too. */
function decode(jwk: Jwk, member: BinaryMember): Bytes {
  const text = jwk[member];
  if (typeof text !== "string") throw new TypeError(`The JSON Web Key needs "${member}"`);
  return Uint8Array.fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
}
