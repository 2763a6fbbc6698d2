// Signs releases with a P-256 key that no person has seen: `tfaas secret generate SIGNING_SEED` makes it in the
// enclave, and this code never gives it out. A CI job with a token can have a release signed, and cannot steal the key.
//
// The provider still could, by deploying other code that names the secret. README.md says what a pin does about that.
// It uses only WebCrypto, so it also runs on the lean engine.
import type { Config, Context } from "tfaas";

export const config = { secrets: ["SIGNING_SEED"], memoryMb: 32 } satisfies Config;

export interface Release {
  /** Such as `app-1.2.0.tgz`. */
  file: string;
  /** Of that file, in hex. */
  sha256: string;
}

const P256 = { name: "ECDSA", namedCurve: "P-256" };
// RFC 5915: in PKCS #8, a P-256 key is these bytes and then its 32 secret ones.
const PKCS8_PREFIX = "3041020100301306072a8648ce3d020106082a8648ce3d030107042730250201010420";

export default async function signRelease(release: Release, ctx: Context) {
  const { file, sha256 } = { ...release };
  // It signs only statements of its own making, so no caller can use the key for anything else.
  if (!matches(file, /^[\w.+-]{1,200}$/) || !matches(sha256, /^[0-9a-f]{64}$/)) {
    throw Object.assign(new Error("give a file's plain name, and its sha256 in hex"), { expose: true });
  }
  const statement = `release ${file} ${sha256}`;
  const { privateKey, publicKey } = await keysFrom(ctx.secrets.SIGNING_SEED);
  const bytes = new TextEncoder().encode(statement);
  const signature = await crypto.subtle.sign({ name: "ECDSA", hash: "SHA-256" }, privateKey, bytes);
  console.log(`signed "${statement}" for ${ctx.caller.kind} "${ctx.caller.label ?? ""}"`);
  // The signature is r and then s, as in a JWS.
  return { statement, signature: toBase64(signature), publicKey };
}

async function keysFrom(seed: string | undefined) {
  const der = Uint8Array.from(`${PKCS8_PREFIX}${seed}`.match(/../g) ?? [], (hex) => parseInt(hex, 16));
  const privateKey = await crypto.subtle.importKey("pkcs8", der, P256, true, ["sign"]);
  const { d: _, ...point } = await crypto.subtle.exportKey("jwk", privateKey);
  const verifier = await crypto.subtle.importKey("jwk", { ...point, key_ops: ["verify"] }, P256, true, ["verify"]);
  const lines = toBase64(await crypto.subtle.exportKey("spki", verifier)).replace(/.{1,64}/g, "$&\n");
  return { privateKey, publicKey: `-----BEGIN PUBLIC KEY-----\n${lines}-----END PUBLIC KEY-----\n` };
}

const toBase64 = (bytes: ArrayBuffer) => btoa(String.fromCharCode(...new Uint8Array(bytes)));
const matches = (value: unknown, pattern: RegExp) => typeof value === "string" && pattern.test(value);
