import type { AsymmetricKey, Structure } from "../../web/crypto/keys/asymmetric-key.js";
import { keyToJwk, type Jwk } from "../../web/crypto/keys/jwk.js";
import { decodeUtf8 } from "../../web/utf8.js";
import { isObject } from "../../web/webidl.js";
import { codedError, invalidType, invalidValue } from "../errors.js";
import { findCipher } from "./cipher-names.js";
import { toBuffer, toBytes, withCodes } from "./common.js";

export interface KeyEncoding {
  format?: string;
  type?: string;
  cipher?: string;
  passphrase?: unknown;
  encoding?: string;
}

export function exportAsymmetric(key: AsymmetricKey, options?: KeyEncoding) {
  if (!isObject(options)) throw invalidType("options", "of type object", options);
  const { format, type = "" } = options;
  if (format === "jwk") return exportJwk(key, options);
  if (format !== "pem" && format !== "der") throw invalidValue("options.format", format);
  if (!(key.isPrivate ? ["pkcs1", "pkcs8", "sec1"] : ["pkcs1", "spki"]).includes(type))
    throw invalidValue("options.type", options.type);
  if (type === "pkcs1" && key.type !== "RSA") throw incompatible(type, "can only be used for RSA keys");
  if (type === "sec1" && key.type !== "EC") throw incompatible(type, "can only be used for EC keys");
  const [cipher, passphrase] = key.isPrivate ? encryptionOf(options) : [];
  const bytes = withCodes(() => key.write(type as Structure, format === "pem" ? "PEM" : "DER", cipher, passphrase));
  return format === "pem" ? decodeUtf8(bytes) : toBuffer(bytes);
}

function encryptionOf({ cipher, passphrase, format, type = "", encoding }: KeyEncoding): [string?, Uint8Array?] {
  if (cipher === undefined || cipher === null) {
    if (passphrase !== undefined) throw invalidValue("options.cipher", cipher);
    return [];
  }
  if (format === "der" && type !== "pkcs8") throw incompatible(type, "does not support encryption");
  if (passphrase === undefined) throw invalidValue("options.passphrase", passphrase);
  const name = findCipher(cipher);
  if (name === undefined) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
  return [name, toBytes(passphrase, "options.passphrase", encoding)];
}

function exportJwk(key: AsymmetricKey, { passphrase }: KeyEncoding): Jwk {
  if (key.isPrivate && passphrase !== undefined) throw incompatible("jwk", "does not support encryption");
  const jwk = keyToJwk(key);
  if (jwk.kty !== undefined) return jwk;
  throw key.type === "EC"
    ? codedError(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_CURVE", `Unsupported JWK EC curve: ${key.curve}.`)
    : codedError(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type.");
}

function incompatible(type: string, reason: string): Error {
  return codedError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${type} ${reason}.`);
}
