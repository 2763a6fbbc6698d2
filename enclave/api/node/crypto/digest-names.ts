import { listDigests } from "../../web/crypto/hash-ops.js";
import { codedError, expectString } from "../errors.js";

const digests = listDigests();

/** The ops' name for any of OpenSSL's spellings, such as "SHA-256", "RSA-SHA256" or "sha256WithRSAEncryption". */
export function findDigest(name: string): string | undefined {
  if (digests.includes(name)) return name;
  const plain = name
    .toLowerCase()
    .replace(/^(rsa-|ssl3-|id-rsassa-pkcs1-v1_5-with-)|withrsa(encryption)?$/g, "")
    .replace(/^(sha|shake)2?-/, "$1")
    .replace(/^(rmd160|ripemd(-160)?)$/, "ripemd160")
    .replace("/", "-");
  return digests.includes(plain) ? plain : undefined;
}

export function digestNamed(name: unknown, argument = "digest"): string {
  expectString(name, argument);
  const found = findDigest(name);
  if (found === undefined) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return found;
}

export function getHashes(): string[] {
  const withRsa = digests.filter((name) => /^(md5|ripemd160|sha[\d-]+|sm3)$/.test(name));
  return [...withRsa.map((name) => `RSA-${name.toUpperCase().replace("512-", "512/")}`), ...digests, "rmd160"].sort();
}
