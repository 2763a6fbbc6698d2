import { constants, createHmac, generateKeyPairSync, sign, type KeyObject } from "node:crypto";
import type { RequestListener } from "node:http";
import { Agent } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK_RANGES } from "../sdk/host/listen.js";
import type { Bundle } from "../sdk/index.js";
import { certify } from "./support/certificates.js";
import { failureOf } from "./support/failure.js";
import { renamed, useHost } from "./support/host.js";
import { jsonOf, post } from "./support/https.js";
import { upstream, type Upstream } from "./support/upstream.js";

const ISSUER = "https://id.example";
const pairs = {
  rsa: generateKeyPairSync("rsa", { modulusLength: 2048 }),
  p256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  p384: generateKeyPairSync("ec", { namedCurve: "P-384" }),
  ed: generateKeyPairSync("ed25519"),
  other: generateKeyPairSync("ec", { namedCurve: "P-256" }),
};
type Kid = keyof typeof pairs;
const jwk = (kid: Kid) => ({ ...pairs[kid].publicKey.export({ format: "jwk" }), kid });
const KEYS = [jwk("rsa"), jwk("p256"), jwk("p384"), jwk("ed"), { ...jwk("rsa"), kid: "strict", alg: "RS512" }];
const nowS = () => Math.floor(Date.now() / 1000);
const encode = (part: object | string) =>
  Buffer.from(typeof part === "string" ? part : JSON.stringify(part)).toString("base64url");

function signed(header: { alg: string; [name: string]: unknown }, claims: object | string, key: KeyObject): string {
  const text = `${encode(header)}.${encode(claims)}`;
  const pss = header.alg.startsWith("PS") && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };
  const digest = header.alg === "EdDSA" ? null : `sha${header.alg.slice(2)}`;
  return `${text}.${sign(digest, Buffer.from(text), { key, dsaEncoding: "ieee-p1363", ...pss }).toString("base64url")}`;
}
const claimsOf = (changes = {}) => ({ iss: ISSUER, aud: "app", sub: "ann", exp: nowS() + 3600, ...changes });
const jwt = (claims = {}, header = {}, kid: Kid = "p256") =>
  signed({ alg: "ES256", kid, ...header }, claimsOf(claims), pairs[kid].privateKey);

const source = (jwks: unknown, more = {}) => `
  export const config = ${JSON.stringify({ jwt: { issuer: ISSUER, audience: ["app", "old-app"], jwks }, ...more })};
  export default {
    fetch: (request, env, { caller }) => Response.json({ caller, seen: request.headers.get("authorization") }),
  };`;
const host = useHost(
  { "app.ts": source({ keys: KEYS }), "plain.ts": "export default () => 1;" },
  { allowEgress: LOOPBACK_RANGES },
);
const agent = new Agent({ keepAlive: true, maxSockets: 8 });
afterAll(() => agent.destroy());

async function call(token: string, name = "app") {
  const reply = await post(`https://${host.client.host}/${host.client.provider}/${name}`, "null", {
    agent,
    ca: host.client.attestation.caCertificate,
    headers: { authorization: `Bearer ${token}` },
  });
  return { status: reply.status, ...jsonOf(reply) };
}

it.each<[string, Kid]>([
  ["RS256", "rsa"],
  ["RS384", "rsa"],
  ["RS512", "rsa"],
  ["PS256", "rsa"],
  ["ES256", "p256"],
  ["ES384", "p384"],
  ["EdDSA", "ed"],
])("verifies %s", async (alg, kid) => {
  const token = jwt({}, { alg }, kid);
  expect(await call(token)).toMatchObject({ status: 200, caller: { kind: "jwt", id: "ann" }, seen: null });
  const [header, , signature] = token.split(".");
  expect(await call(`${header}.${encode(claimsOf({ sub: "eve" }))}.${signature}`)).toMatchObject({ status: 401 });
});

it("gives the function all claims as they were written, over the SDK too", async () => {
  const claims = claimsOf({ sub: "Zoë\t\n100% 🦉", aud: ["x", "old-app"], nbf: nowS(), roles: [{ a: null }] });
  const token = signed({ alg: "ES256" }, JSON.stringify(claims, null, 2), pairs.p256.privateKey);
  const holder = await host.connect({ token });
  expect(await holder.call("app")).toEqual({ caller: { kind: "jwt", id: claims.sub, claims }, seen: null });
  expect((await holder.describe("app")).manifest.jwt).toMatchObject({ issuer: ISSUER, audience: ["app", "old-app"] });
  expect((await failureOf(holder.call("plain"))).code).toBe("UNAUTHORIZED");
});

it("refuses each forgery as it would for a function that does not exist", async () => {
  const body = encode(claimsOf());
  const hmacText = `${encode({ alg: "HS256", kid: "rsa" })}.${body}`;
  const publicPem = pairs.rsa.publicKey.export({ type: "spki", format: "pem" });
  const forgeries = {
    none: `${encode({ alg: "none" })}.${body}.`,
    noneWithSignature: `${encode({ alg: "none" })}.${body}.AAAA`,
    publicKeyAsSecret: `${hmacText}.${createHmac("sha256", publicPem).update(hmacText).digest("base64url")}`,
    zeroSignature: `${encode({ alg: "ES256" })}.${body}.${"A".repeat(86)}`,
    ownKey: jwt({}, { kid: "p256", jwk: jwk("other") }, "other"),
    unknownKid: jwt({}, { kid: "nobody" }),
    kidOfAnotherType: jwt({}, { kid: 1 }),
    algorithmThatTheKeyForbids: jwt({}, { alg: "RS256", kid: "strict" }, "rsa"),
    algorithmOfAnotherCurve: jwt({}, { alg: "ES384" }),
    critical: jwt({}, { crit: ["b64"], b64: true }),
    otherIssuer: jwt({ iss: `${ISSUER}/` }),
    noIssuer: jwt({ iss: undefined }),
    otherAudience: jwt({ aud: ["apps", ["app"]] }),
    noAudience: jwt({ aud: undefined }),
    noExpiry: jwt({ exp: undefined }),
    expiryAsText: jwt({ exp: "9999999999" }),
    startAsText: jwt({ nbf: "9999999999" }),
    expiredForgery: jwt({ exp: 1 }, { kid: "p256" }, "other"),
    textAfterTheClaims: signed({ alg: "ES256" }, `${JSON.stringify(claimsOf())} {}`, pairs.p256.privateKey),
    deepJson: `${encode(`{"a":${"[".repeat(9000)}`)}.${body}.AAAA`,
    overlong: jwt({ padding: "x".repeat(13_000) }),
    dots: "..",
  };
  const missing = await call(jwt(), "missing");
  expect(missing.status).toBe(401);
  for (const [name, token] of Object.entries(forgeries)) expect([name, await call(token)]).toEqual([name, missing]);
});

it("tells the holder of a genuine JWT that it is early or late, even if it was admitted before", async () => {
  expect((await call(jwt({ nbf: nowS() + 600 }))).error.message).toContain("not valid yet");
  // A loaded machine may take longer than a short JWT lasts.
  for (let lifetimeMs = 300; ; lifetimeMs *= 2) {
    const token = jwt({ exp: (Date.now() + lifetimeMs) / 1000 });
    const { status } = await call(token);
    await sleep(lifetimeMs + 150);
    expect((await call(token)).error.message).toContain("has expired");
    if (status === 200) return;
  }
});

it("refuses a JWT once a deploy has removed its key, and takes its holder for anyone where that will do", async () => {
  await host.client.deploy([renamed(await host.build("app.ts", source({ keys: KEYS })), "rotated")]);
  const token = jwt();
  expect((await call(token, "rotated")).status).toBe(200);
  await host.deploy({ "rotated.ts": source({ keys: [jwk("other")] }, { public: true }) });
  expect((await call(jwt({}, {}, "other"), "rotated")).caller.kind).toBe("jwt");
  expect(await call(token, "rotated")).toEqual({ status: 200, caller: { kind: "anonymous" }, seen: `Bearer ${token}` });
});

describe("keys at a URL", () => {
  let server: Upstream;
  let handle: RequestListener;
  let built: Bundle;
  const serve = (...keys: object[]) => (handle = (_, response) => response.end(JSON.stringify({ keys })));
  const deployAs = (name: string) => host.client.deploy([renamed(built, name)]);

  beforeAll(async () => {
    const issuer = await certify("Test CA", { ca: true });
    server = await upstream((request, response) => handle(request, response), { issuer, hosts: ["127.0.0.1"] });
    built = await host.build("remote.ts", source(`${server.origin}/jwks?v=1`, { caCerts: [issuer.pem] }));
  });
  afterAll(() => server.close());

  it("fetches them once, again for a new kid, and not for each of a flood", async () => {
    await deployAs("remote");
    serve(jwk("p256"), { ...jwk("ed"), use: "enc" }, { kty: "new", padding: "x".repeat(50_000) });
    const first = await Promise.all([1, 2, 3].map((jti) => call(jwt({ jti }), "remote")));
    expect([first.map(({ status }) => status), server.seen.requests]).toEqual([[200, 200, 200], 1]);

    serve(jwk("other"), { ...jwk("ed"), use: "enc" });
    expect((await call(jwt({}, {}, "other"), "remote")).status).toBe(200);
    const flood = [jwt({}, { alg: "EdDSA" }, "ed"), ...Array.from({ length: 20 }, (_, n) => jwt({}, { kid: `${n}` }))];
    for (const { status } of await Promise.all(flood.map((token) => call(token, "remote")))) expect(status).toBe(401);
    expect(server.seen.requests).toBe(2);

    const { stdout } = await host.sandbox.tfaas(["attest", "remote"]);
    expect(stdout).toContain(`whatever ${server.origin}/jwks?v=1 serves, which the hash does not cover`);
  });

  it.each<[string, RequestListener]>([
    ["answered 302", (_, response) => response.writeHead(302, { location: "/elsewhere" }).end()],
    ["not a JWKS", (_, response) => response.end("<html>")],
    ["over 128 KiB", (_, response) => response.end(JSON.stringify({ keys: KEYS, padding: "x".repeat(200_000) }))],
  ])("admits nobody when the server's reply is wrong: %s", async (reason, listener) => {
    const name = reason.toLowerCase().replaceAll(" ", "-");
    await deployAs(name);
    handle = listener;
    expect(await call(jwt(), name)).toMatchObject({ status: 503, error: { message: expect.stringContaining(reason) } });
  });

  it("takes no keys from a server that the function's roots do not vouch for", async () => {
    serve(jwk("p256"));
    await host.deploy({ "untrusted.ts": source(`${server.origin}/jwks`) });
    const before = server.seen.requests;
    expect((await call(jwt(), "untrusted")).error.message).toContain("certificate");
    expect(server.seen.requests).toBe(before);
  });
});
