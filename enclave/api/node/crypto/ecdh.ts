import { concat } from "../../web/crypto/bytes.js";
import type { Bytes } from "../../web/crypto/hash-ops.js";
import { CURVES } from "../../web/crypto/keys/asymmetric-key.js";
import {
  agree,
  ecPublicPoint,
  generateKey,
  keyParts,
  listCurves,
  makeEcKey,
  type KeyHandle,
} from "../../web/crypto/keys/key-ops.js";
import { codedError, expectString } from "../errors.js";
import { callBack, toBuffer, toBytes, toOutput, withCodes } from "./common.js";
import { toAsymmetricKey } from "./key-import.js";

export function curveNamed(name: unknown): string {
  expectString(name, "curve");
  const curve = CURVES.get(name) ?? (name === "P-224" ? "secp224r1" : name);
  if (!listCurves().includes(curve)) throw codedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
  return curve;
}

export class ECDH {
  readonly #curve: string;
  #key?: KeyHandle;

  constructor(curve: unknown) {
    this.#curve = curveNamed(curve);
  }

  static convertKey(key: unknown, curve: unknown, inputEncoding?: string, outputEncoding?: string, format?: string) {
    return toOutput(pointOf(readPoint(curveNamed(curve), toBytes(key, "key", inputEncoding)), format), outputEncoding);
  }

  generateKeys(encoding?: string, format?: string) {
    this.#key = generateKey("EC", this.#curve);
    return this.getPublicKey(encoding, format);
  }

  computeSecret(theirPoint: unknown, inputEncoding?: string, outputEncoding?: string) {
    const theirs = readPoint(this.#curve, toBytes(theirPoint, "key", inputEncoding));
    return toOutput(agree(this.#ours(), theirs), outputEncoding);
  }

  getPublicKey(encoding?: string, format?: string) {
    return toOutput(pointOf(this.#ours(), format), encoding);
  }

  /** As in Node, without leading zeros. */
  getPrivateKey(encoding?: string) {
    const scalar = keyParts(this.#ours(), true)[1];
    return toOutput(scalar.slice(scalar.findIndex(Boolean)), encoding);
  }

  setPrivateKey(key: unknown, encoding?: string): this {
    const scalar = toBytes(key, "key", encoding);
    try {
      this.#key = makeEcKey(this.#curve, ecPublicPoint(this.#curve, scalar), scalar);
    } catch {
      throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
    }
    return this;
  }

  #ours(): KeyHandle {
    if (!this.#key) throw codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", "There is no key yet: call generateKeys");
    return this.#key;
  }
}

export function diffieHellman(keys: { privateKey: unknown; publicKey: unknown }, callback?: unknown) {
  const [ours, theirs] = [toAsymmetricKey(keys.privateKey, "private"), toAsymmetricKey(keys.publicKey, "public")];
  if (ours.type !== theirs.type || !["EC", "X25519", "X448"].includes(ours.type)) {
    throw codedError(
      Error,
      "ERR_CRYPTO_INCOMPATIBLE_KEY",
      `Incompatible key types for Diffie-Hellman: ${ours.type} and ${theirs.type}`,
    );
  }
  const derive = () => toBuffer(withCodes(() => agree(ours.handle, theirs.handle)));
  return callback === undefined ? derive() : callBack(callback, () => [derive()]);
}

function readPoint(curve: string, point: Uint8Array): KeyHandle {
  try {
    return makeEcKey(curve, point);
  } catch {
    throw codedError(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
  }
}

/** The forms of SEC 1, 2.3.3, and X9.62. */
function pointOf(key: KeyHandle, format = "uncompressed"): Bytes {
  const [point] = keyParts(key, false);
  const parity = (point.at(-1) ?? 0) & 1;
  if (format === "uncompressed") return point;
  if (format === "compressed") return concat(Uint8Array.of(2 + parity), point.subarray(1, (point.length + 1) / 2));
  if (format === "hybrid") return concat(Uint8Array.of(6 + parity), point.subarray(1));
  throw codedError(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
}
