// Bob tries to be served under Ann's name, or with her certificate.
import { X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Pkcs10CertificateRequest } from "@peculiar/x509";
import { setAdmission } from "../sdk/host/admission.js";
import type { Client } from "../sdk/index.js";
import { siteOf, useDomains } from "./support/domains.js";
import { failureOf } from "./support/failure.js";
import { useHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";
import { until } from "./support/until.js";

const host = useHost({ "site.ts": siteOf("ann") }, { tlsNames: ["realm.example"] });
const { credentials, grant, serve, dial, send, get, http2 } = useDomains(host);
const UNVERIFIED = { rejectUnauthorized: false };
let ann: Client;
let bob: Client;
let bobsPath: string;

beforeAll(async () => {
  [ann, bob] = [host.client, await host.connectAsStranger()];
  await bob.deploy([await host.build("bob/site.ts", siteOf("bob"))]);
  bobsPath = `/${bob.provider}/site`;
  await serve(ann, "ann.example");
  // So that a browser would reuse a connection to him for her name.
  await serve(bob, "bob.example", ["bob.example", "ann.example", "localhost"]);
});

async function expectRealmsCertificate(servername: string, options = {}) {
  const certificate = (await dial(servername, { ...UNVERIFIED, ...options })).getPeerX509Certificate()!;
  expect(certificate.checkIssued(new X509Certificate(ann.attestation.caCertificate))).toBe(true);
  return certificate;
}

const SPELLINGS = ["ann.example", "ANN.Example", "ann.example.", "ann.example:443", "Ann.Example.:8443"];

it.each(SPELLINGS)("serves the Host %s on Ann's connections alone", async (name) => {
  const head = `GET ${bobsPath} HTTP/1.1\r\nHost: ${name}`;
  expect(await send("ann.example", head)).toMatchObject({ status: 200, owner: "ann" });
  for (const servername of ["bob.example", "localhost", "unknown.example", ""]) {
    expect([servername, (await send(servername, head, UNVERIFIED)).status]).toEqual([servername, 421]);
    const { request } = await http2(servername, UNVERIFIED);
    expect((await request({ ":authority": name, ":path": bobsPath })).status).toBe(421);
  }
});

it.each(["ANN.EXAMPLE", "ann.example."])("takes the SNI %s for Ann's", async (servername) => {
  expect((await send(servername, `GET ${bobsPath} HTTP/1.0`)).owner).toBe("ann");
});

it("serves no other name on Ann's connection, which stays open for hers", async () => {
  const { request } = await http2("ann.example");
  for (const name of ["bob.example", "localhost", "127.0.0.1", "x.ann.example"]) {
    expect((await request({ ":authority": name, ":path": bobsPath })).status).toBe(421);
  }
  expect((await request({ ":path": bobsPath })).owner).toBe("ann");
});

it("lets no second name in by Host beside :authority, or by an absolute target", async () => {
  for (const servername of ["bob.example", "localhost"]) {
    const { request } = await http2(servername, UNVERIFIED);
    expect((await request({ host: "ann.example", ":path": bobsPath })).status).toBe(421);
    const head = `GET https://ann.example${bobsPath} HTTP/1.1\r\nHost: ${servername}`;
    expect((await send(servername, head, UNVERIFIED)).status).toBe(servername === "localhost" ? 404 : 400);
    const twice = `GET ${bobsPath} HTTP/1.1\r\nHost: ${servername}\r\nHost: ann.example`;
    expect((await send(servername, twice, UNVERIFIED)).status).toBe(400);
  }
});

it("gives no ticket that could resume a session under another name", async () => {
  const socket = await dial("bob.example");
  const tickets: Buffer[] = [];
  socket.on("session", (ticket) => tickets.push(ticket)).write("GET / HTTP/1.0\r\n\r\n");
  const session = socket.getSession();
  await socket.toArray();
  expect(tickets).toEqual([]);
  const next = await dial("ann.example", { session });
  expect([next.isSessionReused(), next.getPeerX509Certificate()?.subjectAltName]).toEqual([false, "DNS:ann.example"]);
});

it("chooses the same certificate after a HelloRetryRequest", async () => {
  expect((await send("ann.example", "GET / HTTP/1.0", { ecdhCurve: "ffdhe8192:P-256" })).owner).toBe("ann");
});

it("gives tfaas/1 the realm's certificate whatever its SNI, and takes no change without a provider's key", async () => {
  await expectRealmsCertificate("ann.example", { ALPNProtocols: ["tfaas/1"] });
  const channel = await rawChannel(host.port);
  await channel.attest();
  channel.send(2, { case: "deleteDomain", value: { hostname: "ann.example" } });
  expect(await channel.nextFailure()).toEqual({ id: 2, code: "UNAUTHORIZED" });
  channel.socket.destroy();
});

it("lets Bob neither add, see nor delete Ann's name, though he has a certificate for it", async () => {
  expect((await failureOf(bob.addDomain("ann.example", "site", await credentials(["ann.example"])))).code).toBe(
    "UNAUTHORIZED",
  );
  expect((await failureOf(bob.deleteDomain("ann.example"))).code).toBe("NOT_FOUND");
  expect((await bob.listDomains()).map(({ hostname }) => hostname)).toEqual(["bob.example"]);
  expect((await get("ann.example")).owner).toBe("ann");
});

it("gives a name's next provider none of the last one's key, certificate or connections", async () => {
  const name = "sold.example";
  const anns = await serve(ann, name);
  const annsRequest = new Pkcs10CertificateRequest((await ann.addDomain(name, "site")).csr!);
  const [early, late] = [await http2(name), await http2(name)];
  const keptAlive = await dial(name);
  expect((await late.request()).owner).toBe("ann");

  await grant(bob, name);
  expect((await early.request()).status).toBe(421);
  expect((await expectRealmsCertificate(name)).checkHost(name)).toBeUndefined();
  expect((await send(name, `GET ${bobsPath} HTTP/1.1\r\nHost: localhost`, UNVERIFIED)).status).toBe(421);
  expect((await failureOf(bob.addDomain(name, "site", { cert: anns.cert }))).message).toContain("not for a key");
  const bobsRequest = new Pkcs10CertificateRequest((await bob.addDomain(name, "site")).csr!);
  expect(bobsRequest.publicKey.toString()).not.toBe(annsRequest.publicKey.toString());
  expect((await failureOf(ann.addDomain(name, "site", anns))).code).toBe("UNAUTHORIZED");

  await serve(bob, name);
  expect((await get(name)).owner).toBe("bob");
  expect((await late.request()).status).toBe(421);
  await until(() => late.socket.destroyed);
  keptAlive.write(`GET / HTTP/1.1\r\nHost: ${name}\r\n\r\n`);
  expect(Buffer.concat(await keptAlive.toArray()).toString()).toMatch(/^HTTP\/1.1 421 [^]*connection: close/);
});

it("grants none of the realm's names, nor an address, even if the operator writes the file", async () => {
  const folder = join(host.sandbox.dataDir, "admission", "domains");
  const toBob = readFileSync(join(folder, "bob.example"));
  const names = ["localhost", "realm.example", `${ann.attestation.realm}.tfaas.internal`];
  for (const name of names) expect((await failureOf(grant(bob, name))).message).toContain("the realm's own name");
  for (const name of [...names, "127.0.0.1"]) writeFileSync(join(folder, name), toBob);
  await grant(bob);
  for (const name of names) {
    expect((await failureOf(bob.addDomain(name, "site"))).message).toContain("one of the realm's own names");
  }
  for (const name of [...names, "127.0.0.1"]) {
    expect((await send("", `GET /${ann.provider}/site HTTP/1.1\r\nHost: ${name}`, UNVERIFIED)).owner).toBe("ann");
  }
});

it("takes every name back with a denial, at once and for good", async () => {
  const { request } = await http2("bob.example");
  await setAdmission(host.sandbox.dataDir, bob.provider, "denied");
  expect((await request()).status).toBe(421);
  await grant(bob);
  await expectRealmsCertificate("bob.example");
  expect((await get("ann.example")).owner).toBe("ann");
});
