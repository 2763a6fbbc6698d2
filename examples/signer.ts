// Signs releases with an Ed25519 key that no person has seen: `tfaas secret generate SIGNING_SEED` makes it in the
// enclave, and this code never gives it out. A CI job with a token can have a release signed, and cannot steal the key.
//
// The provider still could, by deploying other code that names the secret. README.md says what a pin does about that.
import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import type { Config, Context } from "tfaas";

export const config = { secrets: ["SIGNING_SEED"], memoryMb: 32 } satisfies Config;

export interface Release {
  /** Such as `app-1.2.0.tgz`. */
  file: string;
  /** Of that file, in hex. */
  sha256: string;
}

// RFC 8410: in PKCS #8, an Ed25519 key is these bytes and then its seed.
const PKCS8_PREFIX = "302e020100300506032b657004220420";

export default function signRelease(release: Release, ctx: Context) {
  const { file, sha256 } = { ...release };
  // It signs only statements of its own making, so no caller can use the key for anything else.
  if (!matches(file, /^[\w.+-]{1,200}$/) || !matches(sha256, /^[0-9a-f]{64}$/)) {
    throw Object.assign(new Error("give a file's plain name, and its sha256 in hex"), { expose: true });
  }
  const statement = `release ${file} ${sha256}`;
  const der = Buffer.from(PKCS8_PREFIX + ctx.secrets.SIGNING_SEED, "hex");
  const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  console.log(`signed "${statement}" for ${ctx.caller.kind} "${ctx.caller.label ?? ""}"`);
  return {
    statement,
    signature: sign(null, Buffer.from(statement), key).toString("base64"),
    publicKey: createPublicKey(key).export({ type: "spki", format: "pem" }).toString(),
  };
}

const matches = (value: unknown, pattern: RegExp) => typeof value === "string" && pattern.test(value);
