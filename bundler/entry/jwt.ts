// The config's `jwt`: whose tokens may call a function, and the keys that verify them.
import { createPublicKey } from "node:crypto";
import { JWK_MEMBERS, type Jwk } from "../../sdk/protocol/jwt-issuer.js";
import { compareText } from "../order.js";
import type { EgressRule } from "./egress.js";
import type { Value } from "./exports.js";
import { readEntries, readPrimitive, readStrings, refuse } from "./literal.js";

/** As the manifest has it. */
export interface JwtIssuer {
  issuer: string;
  audiences: string[];
  keys?: Jwk[];
  jwksHost?: EgressRule;
  jwksTarget?: string;
}

const SHAPE = `Write it as { issuer: "https://...", audience: "...", jwks: "https://.../jwks.json" }.`;
const JWKS_SHAPE = "Give the issuer's https:// URL for its keys, or paste what that serves: { keys: [...] }.";
const MAX_KEYS = 32;

// By the kind of key. enclave/jwt/signature.cc has the same.
const ALGORITHMS = new Map([
  ["RSA", ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]],
  ["EC P-256", ["ES256"]],
  ["EC P-384", ["ES384"]],
  ["OKP Ed25519", ["EdDSA", "Ed25519"]],
]);

export function readJwt(object: Value, what: string): JwtIssuer {
  const entries = readEntries(object, what);
  for (const [name, { key }] of entries) {
    if (!["issuer", "audience", "jwks"].includes(name)) refuse(key, `${what} has no key "${name}"`, SHAPE);
  }
  const required = (name: string) => entries.get(name)?.value ?? refuse(object, `${what} lacks "${name}"`, SHAPE);
  const issuer = readText(required("issuer"), `${what}.issuer`);
  const audiences = readAudiences(required("audience"), `${what}.audience`);
  const jwks = required("jwks");
  const isUrl = readPrimitive(jwks, `${what}.jwks`) !== undefined;
  return { issuer, audiences, ...(isUrl ? readUrl(jwks, `${what}.jwks`) : { keys: readKeys(jwks, `${what}.jwks`) }) };
}

function readText(value: Value, what: string): string {
  const text = readPrimitive(value, what);
  if (typeof text === "string" && text !== "" && !/\p{Surrogate}/u.test(text)) return text;
  refuse(value, `${what} must be a string that is not empty`, "Write it exactly as the issuer does, in quotes.");
}

function readAudiences(value: Value, what: string): string[] {
  const items = value.node.type === "ArrayExpression" ? readStrings(value, what).map((item) => item.value) : [value];
  if (items.length === 0) refuse(value, `${what} is empty, so no JWT would be admitted`, "Name an audience.");
  return [...new Set(items.map((item) => readText(item, what)))].sort(compareText);
}

function readUrl(value: Value, what: string): Pick<JwtIssuer, "jwksHost" | "jwksTarget"> {
  const text = readText(value, what);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:") {
    refuse(value, `${what} is plain HTTP, so the operator could put in keys of its own`, JWKS_SHAPE);
  }
  if (url?.protocol !== "https:" || !/^([\w.-]+|\[.*\])$/.test(url.hostname)) {
    refuse(value, `${what} is not an https:// URL`, JWKS_SHAPE);
  }
  if (url.username || url.password) refuse(value, `${what} has a user name, and a config is not secret`, "Remove it.");
  const jwksHost = { host: url.hostname, port: Number(url.port || 443), isPlain: false };
  return { jwksHost, jwksTarget: url.pathname + url.search };
}

function readKeys(set: Value, what: string): Jwk[] {
  const list = set.node.type === "ObjectExpression" ? readEntries(set, what).get("keys")?.value : undefined;
  if (list?.node.type !== "ArrayExpression") refuse(set, `${what} has no list of "keys"`, JWKS_SHAPE);
  const keys = list.node.elements.flatMap((node, index) =>
    readKey({ ...list, node: node ?? list.node }, `${what}.keys[${index}]`),
  );
  if (keys.length === 0) refuse(list, `${what} has no key for signatures`, JWKS_SHAPE);
  if (keys.length > MAX_KEYS) refuse(list, `${what} has over ${MAX_KEYS} keys`, "Keep those in use, or give its URL.");
  return keys.sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
}

/** Gives nothing for a key that is for encryption, as issuers list those too. */
function readKey(object: Value, what: string): Jwk[] {
  const entries = readEntries(object, what);
  const text = (name: string) => {
    const value = entries.get(name)?.value;
    return value ? readText(value, `${what}.${name}`) : "";
  };
  if (entries.has("d") || entries.has("k")) {
    const nextStep = "Give only public keys. A shared secret, as for HS256, cannot be used.";
    refuse(object, `${what} is a secret key, and a function's config is not secret`, nextStep);
  }
  const operations = entries.get("key_ops")?.value;
  const mayVerify = !operations || readStrings(operations, `${what}.key_ops`).some((each) => each.text === "verify");
  if (!mayVerify || !["", "sig"].includes(text("use"))) return [];

  const key = Object.fromEntries(JWK_MEMBERS.map((name) => [name, text(name)])) as Jwk;
  const flaw = flawOf(key);
  if (flaw) refuse(object, `${what} ${flaw}`, "Remove it, or copy it again from its issuer.");
  // Some issuers pad their numbers.
  for (const name of ["n", "e", "x", "y"] as const) key[name] = Buffer.from(key[name], "base64").toString("base64url");
  return [key];
}

function flawOf(key: Jwk): string | undefined {
  const algorithms = ALGORITHMS.get(`${key.kty} ${key.crv}`.trim());
  if (!algorithms) return `is not of a kind that tfaas verifies: ${[...ALGORITHMS.keys()].join(", ")}`;
  if (key.alg && !algorithms.includes(key.alg)) return `has an alg that is not ${algorithms.join(" or ")}`;
  try {
    const details = createPublicKey({ key, format: "jwk" }).asymmetricKeyDetails;
    const { modulusLength: bits = 2048, publicExponent: exponent = 3n } = details ?? {};
    if (bits < 2048 || bits > 8192) return `has ${bits} bits, and an RSA key needs 2048 to 8192`;
    return exponent < 3n || exponent >= 2n ** 32n ? "has an exponent that is unsafe or too large" : undefined;
  } catch {
    return "is not a valid public key";
  }
}
