import { generateKeyPairSync } from "node:crypto";
import { build, failure, manifestOf } from "../test-support.js";

const withJwt = (changes: object) => ({
  "f.js": `export default () => 1;
    export const config = ${JSON.stringify({ jwt: { issuer: "i", audience: "a", jwks: "https://i.example", ...changes } })};`,
});
const withKeys = (...keys: object[]) => withJwt({ jwks: { keys } });
const pair = generateKeyPairSync("ec", { namedCurve: "P-256" });
const key = pair.publicKey.export({ format: "jwk" });
const weak = generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey.export({ format: "jwk" });

it("records a URL as a host and a path", async () => {
  const { jwt } = manifestOf(await build(withJwt({ jwks: "https://ID.example:8443/keys?v=1#x" })));
  expect(jwt).toMatchObject({ jwksHost: { host: "id.example", port: 8443 }, jwksTarget: "/keys?v=1", keys: [] });
});

it("takes keys as issuers publish them, and records those that sign, in one form and in order", async () => {
  const published = [
    { ...key, kid: "b", x: `${key.x}=`, x5c: ["..."] },
    { ...weak, use: "enc" },
    { ...key, kid: "a" },
  ];
  expect(manifestOf(await build(withKeys(...published))).jwt?.keys).toMatchObject([
    { ...key, kid: "a" },
    { ...key, kid: "b" },
  ]);
});

it.each([
  ['lacks "audience"', withJwt({ audience: undefined })],
  ['has no key "jwksUri"', withJwt({ jwksUri: "" })],
  ["is empty", withJwt({ audience: [] })],
  ["issuer must be a string", withJwt({ issuer: "" })],
  ["is plain HTTP", withJwt({ jwks: "http://i.example" })],
  ["is not an https:// URL", withJwt({ jwks: "./jwks.json" })],
  ['has no list of "keys"', withJwt({ jwks: [key] })],
  ["has no key for signatures", withKeys()],
  ["is a secret key", withKeys(pair.privateKey.export({ format: "jwk" }))],
  ["is a secret key", withKeys({ kty: "oct", k: "c2VjcmV0" })],
  ["has 1024 bits", withKeys(weak)],
  ["is not of a kind", withKeys({ ...key, crv: "P-521" })],
  ["has an alg that is not ES256", withKeys({ ...key, alg: "HS256" })],
  ["is not a valid public key", withKeys({ ...key, y: key.x })],
])("refuses a jwt where it says: %s", async (cause, files) => {
  expect(await failure(files)).toContain(cause);
});
