// What keeps the lean enclave's trusted base small: what it links, what it serves, and who may share its realm.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { connect as connectTls, type ConnectionOptions } from "node:tls";
import { neededLibraries } from "../scripts/native/libraries.js";
import { setUpToolchain } from "../scripts/native/toolchain.js";
import { parseAddress } from "../sdk/channel/address.js";
import type { Engine } from "../sdk/host/engine.js";
import { initRealm } from "../sdk/host/init.js";
import { joinRealm } from "../sdk/host/join.js";
import { upgradeHost } from "../sdk/host/move.js";
import { nativeProgram } from "../sdk/host/programs.js";
import { startHost } from "../sdk/host/start.js";
import { hasRealm } from "../sdk/host/state.js";
import { ECHO, TestHost } from "./support/host.js";
import { installRelease, makeTestCouncil, type TestCouncil } from "./support/realms.js";
import { Sandbox } from "./support/sandbox.js";

const mode = "emulated";
const PROGRAMS = { v8: "tfaas-enclave", lean: "tfaas-lean-enclave" } as const;
const NEVER_SHARED = "two engines never share a realm";

const host = new TestHost();
let council: TestCouncil;

async function startRealm(engine: Engine): Promise<void> {
  host.sandbox = new Sandbox();
  council = await makeTestCouncil();
  await initRealm({ dataDir: host.sandbox.dataDir, mode, engine, council: council.council });
  await host.start();
}

function joinOn(engine: Engine): Promise<boolean> {
  const dataDir = join(host.sandbox.root, engine);
  return joinRealm(parseAddress(host.status.address), { dataDir, mode, engine, council: council.council });
}

async function upgradeTo(runtime: string, to: string) {
  const approvals = await council.approve({ realm: host.status.realm, from: host.status.measurement, to });
  return upgradeHost({ dataDir: host.sandbox.dataDir, approvals, runtime });
}

it("links neither V8, OpenSSL nor HTTP", async () => {
  const program = nativeProgram("tfaas-lean-enclave");
  const libraries = await neededLibraries(await setUpToolchain(), [program]);
  const allowed = /^lib(protobuf-lite|utf8_|absl_|stdc\+\+|gcc_s)/;
  expect(libraries.map((path) => basename(path)).filter((name) => !allowed.test(name))).toEqual([]);
  const llhttpMessage = "Invalid header token";
  expect(readFileSync(nativeProgram("tfaas-enclave")).includes(llhttpMessage)).toBe(true);
  expect(readFileSync(program).includes(llhttpMessage)).toBe(false);
});

describe("a lean realm", () => {
  beforeAll(() => startRealm("lean"));
  afterAll(() => host.tearDown());

  /** What the enclave answers to a request of HTTP's. */
  async function answerOver(options: ConnectionOptions): Promise<string> {
    const socket = connectTls({ host: "127.0.0.1", port: host.port, rejectUnauthorized: false, ...options });
    socket.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    return once(socket, "data")
      .then(
        () => "bytes",
        (error) => error.message,
      )
      .finally(() => socket.destroy());
  }

  it("speaks tfaas/1 over TLS 1.3, and nothing else", async () => {
    expect(await answerOver({ ALPNProtocols: ["tfaas/1"] })).toBe("bytes");
    expect(await answerOver({ ALPNProtocols: ["h2", "http/1.1"] })).toMatch(/no application protocol/);
    expect(await answerOver({})).toMatch(/no application protocol/);
    expect(await answerOver({ ALPNProtocols: ["tfaas/1"], maxVersion: "TLSv1.2" })).toMatch(
      /alert|disconnected|ECONNRESET/,
    );
  });

  it("has no CA, domain, envelope or TLS name, and says so", async () => {
    const { sandbox } = host;
    expect((await sandbox.json(["deploy", sandbox.write("echo.ts", ECHO)])).value).toMatchObject({ ca: null });
    for (const args of [
      ["attest", "--ca", "ca.pem"],
      ["domain", "add", "a.example", "echo"],
    ])
      expect((await sandbox.json(args)).value.error.message).toContain("serves no HTTPS");
    await expect((await host.connect()).seal("echo")).rejects.toThrow("serves no HTTPS");
    const dataDir = join(host.sandbox.root, "named");
    await expect(initRealm({ dataDir, mode, engine: "lean", tlsNames: ["faas.example"] })).rejects.toThrow("no HTTPS");
  });

  it("takes another lean node, and moves to a later lean runtime with its functions", async () => {
    await joinOn("lean");
    const joined = await startHost({ dataDir: join(host.sandbox.root, "lean") });
    expect(joined.status).toMatchObject({ engine: "lean", realm: host.status.realm });

    const next = installRelease(join(host.sandbox.root, "next"), "next", PROGRAMS.lean);
    host.client = await host.connect({ measurements: [host.status.measurement, next.measurement] });
    await host.deploy({ "echo.ts": ECHO });
    expect(await upgradeTo(next.runtime, next.measurement)).toMatchObject({ epoch: 2 });
    expect(await host.client.call("echo", "kept")).toBe("kept");
    const { attestation } = await host.connect({ measurements: [next.measurement] });
    expect(attestation).toMatchObject({ engine: "lean", measurement: next.measurement });
  });
});

describe.each([
  ["lean", "v8"],
  ["v8", "lean"],
] as const)("a realm on %s keeps out %s", (own, other) => {
  beforeAll(() => startRealm(own));
  afterAll(() => host.tearDown());

  it("as a node that joins", async () => {
    await expect(joinOn(other)).rejects.toThrow(NEVER_SHARED);
    expect(hasRealm(join(host.sandbox.root, other))).toBe(false);
  });

  it("as an upgrade, although its council approves", async () => {
    const { runtime } = installRelease(join(host.sandbox.root, "next"), "next");
    const impostor = join(runtime, "bin", PROGRAMS[own]);
    copyFileSync(nativeProgram(PROGRAMS[other]), impostor);
    const measurement = createHash("sha256").update(readFileSync(impostor)).digest("hex");
    await expect(upgradeTo(runtime, measurement)).rejects.toThrow(NEVER_SHARED);
    expect(host.status.epoch).toBe(1);
  });

  it("from its data folder, also once that has forgotten its engine", async () => {
    const { dataDir } = host.sandbox;
    await host.stop();
    await expect(startHost({ dataDir, engine: other })).rejects.toThrow("was made on the engine");
    const sealed = readFileSync(join(dataDir, "realm.sealed"));
    rmSync(join(dataDir, "mode.json"));
    if (other === "lean")
      writeFileSync(join(dataDir, "mode.json"), JSON.stringify({ version: 2, engine: other, mode }));
    await expect(startHost({ dataDir })).rejects.toThrow(`it was not sealed by the ${other} engine`);
    expect(readFileSync(join(dataDir, "realm.sealed"))).toEqual(sealed);
  });
});
