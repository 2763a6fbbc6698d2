// What the operator decides: who may deploy, and whom the realm is for.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setAdmission } from "../sdk/host/admission.js";
import { initRealm } from "../sdk/host/init.js";
import { startHost } from "../sdk/host/start.js";
import { generateKeyLine, parseKeyLine } from "../sdk/protocol/provider-key.js";
import { ECHO, renamed, TestHost } from "./support/host.js";
import { processesUnder } from "./support/processes.js";
import { Sandbox } from "./support/sandbox.js";

const host = new TestHost();
afterEach(() => host.tearDown());

async function newProvider() {
  const key = await generateKeyLine();
  const { provider: id } = await parseKeyLine(key, "The test's key");
  const client = await host.connect({ key });
  const built = await host.build("echo.ts", ECHO);
  const deploy = (name = "echo") =>
    client.deploy([renamed(built, name)]).then(
      () => "deployed",
      (error) => error.code,
    );
  return { id, deploy };
}

describe("admission", () => {
  beforeEach(() => host.setUp());
  const command = async (...args: string[]) => (await host.sandbox.json(["host", ...args])).value;

  it("is open on loopback, and changes for open connections before the command returns", async () => {
    const { id, deploy } = await newProvider();
    expect(await deploy()).toBe("deployed");
    expect(await command("deny", id)).toEqual({ denied: id });
    expect(await deploy()).toBe("UNAUTHORIZED");
    expect(await command("allow", id, "--max-functions", "2")).toEqual({ allowed: id, maxFunctions: 2, maxMb: 1024 });
    expect([await deploy("second"), await deploy("third")]).toEqual(["deployed", "TOO_LARGE"]);
  });

  it("waits for a host that is slow to take a denial, and holds it in the next enclave", async () => {
    const { id, deploy } = await newProvider();
    const { pids } = host.status;
    process.kill(pids.host, "SIGSTOP");
    const denying = setAdmission(host.sandbox.dataDir, id, "denied").then(() => "returned");
    expect(await Promise.race([denying, new Promise((resolve) => setTimeout(resolve, 100, "waits"))])).toBe("waits");
    process.kill(pids.host, "SIGCONT");
    await denying;
    await host.replaceEnclave();
    expect(await deploy()).toBe("UNAUTHORIZED");
  });

  it("of a closed host is for its starter, and for those allowed while it was stopped", async () => {
    const [starter, allowed, other] = [await newProvider(), await newProvider(), await newProvider()];
    await host.stop();
    await command("allow", allowed.id);
    // As `host start` does beyond loopback.
    await startHost({ dataDir: host.sandbox.dataDir, args: ["--admit", starter.id] });
    const outcomes = [await starter.deploy(), await allowed.deploy(), await other.deploy()];
    expect(outcomes).toEqual(["deployed", "deployed", "UNAUTHORIZED"]);
    await setAdmission(host.sandbox.dataDir, starter.id, "denied");
    expect(await starter.deploy()).toBe("UNAUTHORIZED");
  });

  it("does not take a rule that it cannot read for no rule", async () => {
    const { id, deploy } = await newProvider();
    const { dataDir } = host.sandbox;
    await setAdmission(dataDir, id, "denied");
    const formatVersion2 = Buffer.from([0x08, 2]);
    writeFileSync(join(dataDir, "admission", id), formatVersion2);
    await expect(setAdmission(dataDir, "0".repeat(32), "denied")).rejects.toThrow(`${id} is damaged, or from a newer`);
    expect(await deploy()).toBe("UNAUTHORIZED");
    await host.stop();
    await expect(host.start()).rejects.toThrow(`${id} is damaged`);
  });
});

describe("host init", () => {
  it("makes a realm for one tenant, and leaves no host running", async () => {
    const sandbox = (host.sandbox = new Sandbox());
    const tenant = `${"ab".repeat(16)}/score`;
    const made = await sandbox.json(["host", "init", "--no-council", "--tenant", tenant]);
    expect(made).toMatchObject({ status: 0, value: { tenants: tenant, council: { keys: [] } } });
    expect(processesUnder(sandbox.root)).toEqual([]);
    expect(existsSync(join(sandbox.dataDir, "realm.sealed"))).toBe(true);
    await host.start();
    expect((await host.connect()).attestation.tenants).toBe(tenant);
  });

  it("refuses a folder that has a realm, whether or not its host runs", async () => {
    await host.setUp();
    const { dataDir } = host.sandbox;
    const sealed = readFileSync(join(dataDir, "realm.sealed"));
    await expect(initRealm({ dataDir })).rejects.toThrow("has a realm already");
    await host.stop();
    await expect(initRealm({ dataDir })).rejects.toThrow("has a realm already");
    expect(readFileSync(join(dataDir, "realm.sealed"))).toEqual(sealed);
  });
});
