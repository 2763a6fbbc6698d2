// The one curve is P-256, and a key is just its numbers.
import { op } from "../../../../core/ops.js";
import { concat } from "../../../../web/crypto/bytes.js";
import { secretsEqual, type Bytes } from "../../../../web/crypto/hash-ops.js";
import { randomBytes } from "../../../../web/crypto/random.js";

export interface P256Key {
  /** Uncompressed. */
  point: Bytes;
  scalar?: Bytes;
}

/** Nothing for a number that is out of range. */
const pointOf = op<(scalar: Bytes) => Bytes | undefined>("p256Point");
/** Gives it uncompressed, and throws unless it is on the curve. */
const checkPoint = op<(point: Bytes) => Bytes>("p256CheckPoint");
const sharedSecret = op<(scalar: Bytes | undefined, point: Bytes) => Bytes>("p256Agree");

// DER has one spelling for each value, so these few layouts are all that a P-256 key has, and need no parser.
// RFC 5480 has SPKI, and RFC 5915 what is inside PKCS #8, where the curve and the point are optional.
const CURVE = "06082a8648ce3d030107";
const ALGORITHM = `301306072a8648ce3d0201${CURVE}`;
const SPKI = new RegExp(`^30(?:59${ALGORITHM}034200(04.{128})|39${ALGORITHM}032200(0[23].{64}))$`);
const hexOf = (byte: number) => byte.toString(16).padStart(2, "0");
const wrap = (tag: string, hex: string) => `${tag}${hex.length >= 256 ? "81" : ""}${hexOf(hex.length / 2)}${hex}`;
const pointField = (point: Bytes) => `a144034200${point.toHex()}`;
const pkcs8 = (scalar: Bytes, optionalFields: string) =>
  wrap("30", `020100${ALGORITHM}${wrap("04", wrap("30", `0201010420${scalar.toHex()}${optionalFields}`))}`);

export function generateKey(): P256Key {
  for (;;) {
    const scalar = randomBytes(32);
    const point = pointOf(scalar);
    if (point) return { point, scalar };
  }
}

export function makeEcKey(curve: string, point: Bytes, scalar?: Bytes): P256Key {
  if (curve !== "prime256v1") refuse();
  if (!scalar) return { point: checkPoint(point) };
  const key = privateKey(concat(new Uint8Array(Math.max(0, 32 - scalar.length)), scalar));
  if (!secretsEqual(key.point, point)) throw new Error("The private key and the public key do not match");
  return key;
}

export function readKey(label: string, der: Bytes): P256Key {
  const hex = der.length <= 256 ? der.toHex() : "";
  if (label === "PUBLIC KEY") {
    const [, uncompressed, compressed] = SPKI.exec(hex) ?? [];
    return { point: checkPoint(Uint8Array.fromHex(uncompressed ?? compressed ?? refuse())) };
  }
  const key = privateKey(Uint8Array.fromHex(/0201010420(.{64})/.exec(hex)?.[1] ?? refuse()));
  const layouts = ["", `a00a${CURVE}`].flatMap((curve) => [curve, curve + pointField(key.point)]);
  return layouts.some((fields) => pkcs8(key.scalar, fields) === hex) ? key : refuse();
}

export function writeKey({ point, scalar }: P256Key, isPrivate: boolean): Bytes {
  const spki = `3059${ALGORITHM}034200${point.toHex()}`;
  return Uint8Array.fromHex(isPrivate && scalar ? pkcs8(scalar, pointField(point)) : spki);
}

export const describeKey = () => ["EC", 256, "prime256v1"];
export const keyParts = ({ point, scalar }: P256Key) => [point.slice(), scalar?.slice()];
export const agree = (ours: P256Key, theirs: P256Key): Bytes => sharedSecret(ours.scalar, theirs.point);
export { refuse as makeRawKey, refuse as makeRsaKey };

function privateKey(scalar: Bytes): Required<P256Key> {
  const point = pointOf(scalar);
  if (!point) throw new Error("The private key is out of range");
  return { point, scalar };
}

function refuse(): never {
  throw new Error("This is not a well-formed P-256 key, and the lean engine has no other kind");
}
