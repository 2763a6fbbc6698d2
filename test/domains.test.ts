// A provider's own name: its key, its certificate and its origin.
import { generateKeyPairSync, createPrivateKey, randomBytes, X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Pkcs10CertificateRequest } from "@peculiar/x509";
import { setAdmission } from "../sdk/host/admission.js";
import type { DomainCredentials } from "../sdk/index.js";
import { certify } from "./support/certificates.js";
import { ecKey, siteOf, useDomains } from "./support/domains.js";
import { failureOf } from "./support/failure.js";
import { ECHO, useHost } from "./support/host.js";
import { mappingsOf, searchMemory } from "./support/processes.js";

const host = useHost({ "site.ts": siteOf("ann"), "other.ts": siteOf("other"), "private.ts": ECHO });
const { chainFor, credentials, grant, serve, dial, send, get, http2 } = useDomains(host);
const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });

const shownBy = async (hostname: string) => (await dial(hostname)).getPeerX509Certificate()?.fingerprint256;
const fingerprintOf = (chain: string) => new X509Certificate(chain).fingerprint256;

it("goes from a grant, by a certificate request, to a served name and back, with the command alone", async () => {
  const { sandbox, client } = host;
  const add = ["domain", "add", "App.Example.", "site"];
  expect((await sandbox.tfaas(add)).stderr).toContain(`tfaas host allow ${client.provider} --domain app.example`);
  await setAdmission(sandbox.dataDir, client.provider, { maxFunctions: 7, maxMb: 9 });
  const allowed = await sandbox.json([
    "host",
    "allow",
    client.provider,
    "--domain",
    "app.example",
    "--domain",
    "bü.example",
  ]);
  expect(allowed.value).toMatchObject({ maxFunctions: 7, maxMb: 9, domains: ["app.example", "xn--b-eha.example"] });

  const request = new Pkcs10CertificateRequest((await sandbox.tfaas(add)).stdout);
  expect([await request.verify(crypto), request.subject]).toEqual([true, "CN=app.example"]);
  expect(Buffer.from(request.getExtension("2.5.29.17")!.value).includes("app.example")).toBe(true);
  const again = await client.addDomain("app.example", "site");
  expect(again.status).toBe("needs-certificate");
  expect(new Pkcs10CertificateRequest(again.csr!).publicKey.toString()).toBe(request.publicKey.toString());

  const chain = await chainFor(["app.example"], { publicKey: request.publicKey.rawData });
  sandbox.write("chain.pem", Buffer.from(`\uFEFF${chain.replaceAll("\n", "\r\n")}`, "utf16le"));
  const domain = {
    hostname: "app.example",
    name: "site",
    status: "active",
    key: "enclave",
    expiresAt: new Date(new X509Certificate(chain).validTo).toISOString(),
  };
  expect((await sandbox.json([...add, "--cert", "chain.pem"])).value).toEqual(domain);
  expect(await get("app.example", "/a?b")).toMatchObject({ status: 200, owner: "ann", url: "https://app.example/a?b" });
  expect((await sandbox.json(["domain", "list"])).value).toEqual({ domains: [domain] });

  await sandbox.tfaas(["host", "deny", client.provider, "--domain", "app.example"]);
  expect(await client.listDomains()).toEqual([{ ...domain, status: "not-granted" }]);
  expect((await sandbox.json(["domain", "delete", "app.example", "--yes"])).value).toEqual({ deleted: "app.example" });
  expect(await client.listDomains()).toEqual([]);
  expect((await failureOf(client.deleteDomain("app.example"))).code).toBe("NOT_FOUND");
});

it("makes a request for a name that is too long for a subject", async () => {
  const hostname = ["a", "b", "c"].map((letter) => letter.repeat(63)).join(".") + `.${"d".repeat(61)}`;
  await grant(host.client, hostname);
  const request = new Pkcs10CertificateRequest((await host.client.addDomain(hostname, "site")).csr!);
  expect([request.subject, request.getExtension("2.5.29.17")?.critical]).toEqual(["", true]);
});

it("gives the function an origin of its own, with cookies and no sandbox", async () => {
  await serve(host.client, "origin.example", ["*.example", "origin.example"]);
  const first = await send("origin.example", "GET / HTTP/1.0\r\nCookie: a=1");
  expect(first).toMatchObject({ url: "https://origin.example/", cookie: "a=1" });
  expect(first.head).toContain("set-cookie: seen=1");
  expect(first.head).not.toContain("content-security-policy");
  const second = await (await http2("origin.example")).request({ cookie: ["a=1", "b=2"] });
  expect(second).toMatchObject({ cookie: "a=1; b=2", headers: { "set-cookie": ["seen=1"] } });
  expect(second.headers).not.toHaveProperty("content-security-policy");
});

it("follows a change of function on an open connection, and keeps a function private and a hash binding", async () => {
  const { cert } = await serve(host.client, "moving.example");
  const { request } = await http2("moving.example");
  expect((await request({ "tfaas-hash": `sha256:${"0".repeat(64)}` })).status).toBe(409);
  await host.client.addDomain("moving.example", "other", { cert });
  expect((await request()).owner).toBe("other");
  await host.client.addDomain("moving.example", "private", { cert });
  expect((await request()).status).toBe(401);
  expect((await failureOf(host.client.addDomain("moving.example", "missing"))).code).toBe("NOT_FOUND");
  await host.client.deleteDomain("moving.example");
  expect((await request()).status).toBe(421);
});

it.each([
  ["RSA in PKCS #8", rsa, "pkcs8"],
  ["RSA in PKCS #1", rsa, "pkcs1"],
  ["P-384 in SEC 1", ecKey("P-384"), "sec1"],
] as const)("serves with an imported key: %s", async (_, pair, type) => {
  await grant(host.client, "a.keys.example");
  const { cert } = await credentials(["*.keys.example"], pair);
  const key = pair.privateKey.export({ type, format: "pem" }).toString();
  expect(await host.client.addDomain("a.keys.example", "site", { cert, key })).toMatchObject({ key: "imported" });
  expect(await shownBy("a.keys.example")).toBe(fingerprintOf(cert));
});

it("reads one file that holds both, however it was pasted together", async () => {
  await grant(host.client, "pasted.example");
  const { cert, key } = await credentials(["pasted.example"]);
  const both = `Bag Attributes\n${key.trim()}\uFEFF${cert.replaceAll("\n", " \r\n\r\n  ")}`;
  await host.client.addDomain("pasted.example", "site", { cert: both, key: both });
  expect((await get("pasted.example")).status).toBe(200);
});

it("renews with no request lost, and serves on while a new key waits for its certificate", async () => {
  const pair = ecKey();
  await serve(host.client, "renewed.example", undefined, pair);
  const open = await http2("renewed.example");
  const { csr } = await host.client.addDomain("renewed.example", "site");
  const forOldKey = (await credentials(["renewed.example"], pair)).cert;
  const publicKey = new Pkcs10CertificateRequest(csr!).publicKey.rawData;
  for (const cert of [forOldKey, await chainFor(["renewed.example"], { publicKey })]) {
    const renewing = host.client.addDomain("renewed.example", "site", { cert });
    const replies = await Promise.all([open.request(), ...Array.from({ length: 8 }, () => get("renewed.example"))]);
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
    await renewing;
    expect(await shownBy("renewed.example")).toBe(fingerprintOf(cert));
  }
});

describe("a file that cannot serve", () => {
  const hosts = ["files.example"];
  let good: { cert: string; key: string };
  beforeAll(async () => (good = await serve(host.client, hosts[0], hosts, rsa)));
  const encrypted = (type: "pkcs1" | "pkcs8") =>
    rsa.privateKey.export({ type, format: "pem", cipher: "aes-128-cbc", passphrase: "secret" }).toString();
  const altered = (key: typeof rsa.privateKey, parts: object) =>
    createPrivateKey({ format: "jwk", key: { ...key.export({ format: "jwk" }), ...parts } })
      .export({ type: "pkcs8", format: "pem" })
      .toString();
  const number = (bytes: number) =>
    Buffer.concat([Buffer.of(1), randomBytes(bytes), Buffer.of(1)]).toString("base64url");

  it.each<[string, () => DomainCredentials | Promise<DomainCredentials>]>([
    ["Are the two files swapped", () => ({ cert: good.key, key: good.cert })],
    ["The key file holds a certificate", () => ({ cert: good.cert, key: good.cert })],
    ["holds a request", async () => ({ cert: (await host.client.addDomain(hosts[0], "site")).csr })],
    ["no -----BEGIN CERTIFICATE", () => ({ cert: "" })],
    ["no -----BEGIN PRIVATE KEY", () => ({ ...good, key: "" })],
    ["A key comes with its certificate", () => ({ key: good.key })],
    ["The key is encrypted", () => ({ ...good, key: encrypted("pkcs8") })],
    ["Take its passphrase off", () => ({ ...good, key: encrypted("pkcs1") })],
    ["Certificate 2 of the chain is damaged", () => ({ ...good, cert: good.cert.slice(0, -100) })],
    ["The key is damaged, cut short", () => ({ ...good, key: good.key.slice(0, -100) })],
    [
      "signatures do not verify",
      () => ({ ...good, key: altered(rsa.privateKey, { d: number(200), dp: number(100) }) }),
    ],
    ["not for this key", async () => ({ ...(await credentials(hosts)), key: good.key })],
    ["not for a key that the enclave has", async () => ({ cert: (await credentials(hosts)).cert })],
    ["out of order", async () => ({ ...good, cert: (await certify("issuer")).pem + good.cert })],
    ["does not cover files.example", () => credentials(["other.example", "*.files.example"])],
    ["The certificate expired at 20", () => credentials(hosts, ecKey(), { days: [-2, -1] })],
    ["is not valid until 20", () => credentials(hosts, ecKey(), { days: [1, 2] })],
    [
      "3 of the chain expired",
      async () => ({ ...good, cert: good.cert + (await certify("old", { days: [-2, -1] })).pem }),
    ],
    ["RSA of 2,048 to 4,096 bits", () => credentials(hosts, generateKeyPairSync("rsa", { modulusLength: 1024 }))],
    ["too weak for TLS", () => credentials(hosts, ecKey(), { hash: "SHA-1" })],
    ["or EC on P-256", () => credentials(hosts, ecKey("secp256k1"))],
    // Each handshake with it would hold up the whole enclave.
    ["The key must be RSA", () => ({ ...good, key: altered(rsa.privateKey, { p: number(1000) }) })],
    ["limit of 24 KiB", () => ({ ...good, cert: good.cert.repeat(50) })],
  ])("is refused, and changes nothing: %s", async (cause, given) => {
    expect((await failureOf(host.client.addDomain(hosts[0], "site", await given()))).message).toContain(cause);
    expect(await shownBy(hosts[0])).toBe(fingerprintOf(good.cert));
  });
});

it("keeps an imported key through a restart, and out of the host's memory and files", async () => {
  const pair = ecKey();
  const { cert, key } = await serve(host.client, "kept.example", undefined, pair);
  const scalar = Buffer.from(pair.privateKey.export({ format: "jwk" }).d!, "base64url");
  // OpenSSL holds a number with its lowest bytes first.
  const needles = [Buffer.from(scalar).reverse(), scalar, Buffer.from(key.split("\n")[2])];
  const foundIn = (pid: number) => [...searchMemory(pid, mappingsOf(pid), needles)];
  const { dataDir } = host.sandbox;

  for (const restart of [false, true]) {
    if (restart) await host.stop().then(() => host.start());
    const shown = await Promise.all(Array.from({ length: 8 }, () => shownBy("kept.example")));
    expect(new Set(shown)).toEqual(new Set([fingerprintOf(cert)]));
    expect((await get("kept.example")).owner).toBe("ann");
    expect(foundIn(host.status.pids.host)).toEqual([]);
    const files = readdirSync(dataDir, { recursive: true }).map((name) => join(dataDir, String(name)));
    const stored = Buffer.concat(files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file)));
    expect(stored.includes("SQLite format")).toBe(true);
    expect(needles.filter((needle) => stored.includes(needle))).toEqual([]);
  }
  expect(foundIn(host.status.pids.enclave)).toContain(0);
});
