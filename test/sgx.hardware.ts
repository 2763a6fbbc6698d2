// The steps that only SGX hardware can run. `npm run test:sgx` runs this file, and `npm test` does not.
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ENCLAVE_SIZES } from "../sdk/host/enclave-sizes.js";
import { measureEnclave } from "../sdk/host/gramine-folder.js";
import { startHost } from "../sdk/host/start.js";
import { failureOf } from "./support/failure.js";
import { TestHost } from "./support/host.js";
import { testLibraryOs } from "./support/library-os.js";
import { mappingsOf, searchMemory } from "./support/processes.js";
import { Sandbox } from "./support/sandbox.js";

// Read now, as a sandbox clears them.
const { TFAAS_TEST_PCCS: pccs, TFAAS_TEST_ACCEPT_TCB: acceptTcb } = process.env;
const host = new TestHost();
const [size, largerSize] = ENCLAVE_SIZES;
let measurement: string;

beforeAll(async () => {
  host.sandbox = new Sandbox();
  measurement = await measureEnclave(size);
  host.connectOptions = { measurements: [measurement], acceptTcb: acceptTcb?.split(",") };
  const start = ["host", "start", "--mode", "sgx", ...(pccs ? ["--pccs", pccs] : [])];
  for (const command of [["host", "init", "--no-council"], start]) {
    expect(await host.sandbox.tfaas(command)).toMatchObject({ status: 0 });
  }
  host.client = await host.connect();
}, 300_000);
afterAll(() => host.tearDown());

it("attests under Intel's root, with the measurement that the signing tool gives", () => {
  expect(host.client.attestation).toMatchObject({ mode: "sgx", measurement });
  expect(existsSync(join(host.sandbox.dataDir, "emulated-platform.key"))).toBe(false);
});

testLibraryOs(host, "sgx");

it("keeps a function's data from the operator, who reads both processes' memory", async () => {
  const secret = randomBytes(16).toString("hex");
  await host.deploy({ "keeper.js": "const kept = [];\nexport default (text) => kept.push(text);" });
  expect(await host.client.call("keeper", secret)).toBe(1);
  for (const pid of Object.values(host.status.pids)) {
    // The kernel refuses to read a production enclave's own pages.
    const mappings = mappingsOf(pid).filter(({ name }) => !name.includes("sgx"));
    expect([...searchMemory(pid, mappings, [Buffer.from("tfaas"), Buffer.from(secret)])]).toEqual([0]);
  }
});

it("does not unseal for another measurement", async () => {
  await host.stop();
  const dataDir = join(host.sandbox.dir, "copy");
  cpSync(host.sandbox.dataDir, dataDir, { recursive: true, verbatimSymlinks: true });
  const saved = JSON.parse(readFileSync(join(dataDir, "mode.json"), "utf8"));
  writeFileSync(join(dataDir, "mode.json"), JSON.stringify({ ...saved, sizeMb: largerSize.memoryMb }));
  expect((await failureOf(startHost({ dataDir }))).message).toContain("realm.sealed");
});
