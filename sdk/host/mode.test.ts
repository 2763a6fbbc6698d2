import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox.js";
import { findGramine } from "./gramine.js";
import { choosePlacement, modeArguments, SGX_DEVICE } from "./mode.js";

let sandbox: Sandbox;
const { PATH, TFAAS_MODE } = process.env;

beforeEach(() => {
  sandbox = new Sandbox();
  delete process.env.TFAAS_MODE;
});
afterEach(() => {
  Object.assign(process.env, { PATH, TFAAS_MODE: TFAAS_MODE ?? "" });
  return sandbox.dispose();
});

function realmIn(saved?: object): string {
  mkdirSync(sandbox.dataDir, { recursive: true });
  writeFileSync(join(sandbox.dataDir, "realm.sealed"), "");
  if (saved) writeFileSync(join(sandbox.dataDir, "mode.json"), JSON.stringify({ version: 1, ...saved }));
  return sandbox.dataDir;
}

it("takes the mode that is asked for, then the folder's, then the environment's", async () => {
  expect(choosePlacement(sandbox.dataDir, {}).mode).toBe("emulated");
  process.env.TFAAS_MODE = "gramine";
  expect(choosePlacement(sandbox.dataDir, {}).mode).toBe("gramine");
  expect(choosePlacement(realmIn(), {}).mode).toBe("emulated");

  const dataDir = realmIn({ mode: "gramine", sizeMb: 2048 });
  delete process.env.TFAAS_MODE;
  expect(choosePlacement(dataDir, {}).mode).toBe("gramine");
  await modeArguments(dataDir, { mode: "emulated" });
  expect(choosePlacement(dataDir, {}).mode).toBe("emulated");
});

it.each([
  [undefined, "sgx"],
  [{ mode: "gramine", sizeMb: 2048 }, "sgx"],
  [{ mode: "sgx", sizeMb: 2048 }, "emulated"],
  [{ mode: "sgx", sizeMb: 2048 }, "gramine"],
])("does not take a realm of %j to the mode %s", (saved, mode) => {
  expect(() => choosePlacement(realmIn(saved), { mode })).toThrow("never moves between hardware and emulation");
});

it("picks the smallest size that holds the budget", () => {
  const sizeFor = (memoryMb) => choosePlacement(sandbox.dataDir, { mode: "sgx", memoryMb }).size.memoryMb;
  expect([undefined, 256, 2048, 2049, 32768].map(sizeFor)).toEqual([2048, 2048, 2048, 8192, 32768]);
  expect(() => sizeFor(32769)).toThrow("the sizes are 2048, 8192, 32768");
});

it("keeps the size that a realm on hardware is sealed to", () => {
  const dataDir = realmIn({ mode: "sgx", sizeMb: 8192 });
  for (const memoryMb of [undefined, 512]) expect(choosePlacement(dataDir, { memoryMb }).size.memoryMb).toBe(8192);
  expect(() => choosePlacement(dataDir, { memoryMb: 9000 })).toThrow("sealed to the enclave of 8192 MiB");
});

it("never guesses the mode of a folder whose record it cannot read", async () => {
  const dataDir = realmIn({ version: 2, mode: "sgx", sizeMb: 2048 });
  await expect(modeArguments(dataDir, {})).rejects.toThrow("damaged, or from a newer tfaas");
  expect(readFileSync(join(dataDir, "mode.json"), "utf8")).toContain('"version":2');
});

it("leaves no draft of a record that it cannot write, and does not blame TFAAS_HOME", async () => {
  mkdirSync(join(sandbox.dataDir, "mode.json"), { recursive: true });
  await expect(modeArguments(sandbox.dataDir, {})).rejects.toThrow(/Cannot write .*mode\.json.*the host's user/);
  expect(readdirSync(sandbox.dataDir)).toEqual(["mode.json"]);
});

it("says what is wrong with the Gramine on PATH", () => {
  process.env.PATH = sandbox.dir;
  expect(() => findGramine("gramine")).toThrow("gramine-direct is not on PATH");
  sandbox.write("gramine-direct", `HOST_PAL_PATH=${sandbox.dir}/direct\necho "Gramine 1.8 (abc)"`);
  expect(() => findGramine("gramine")).toThrow("is version 1.8. Install its makers' package of Gramine 1.9");
  sandbox.write("gramine-direct", `HOST_PAL_PATH=${sandbox.dir}/direct\necho "Gramine 1.9 (abc)"`);
  expect(() => findGramine("gramine")).toThrow("libsysdb.so is missing");
});

it("does not start in sgx mode without a realm and hardware, and leaves no folder behind", async () => {
  const { status, stderr } = await sandbox.tfaas(["host", "start", "--mode", "sgx"], { env: { PATH } });
  expect([status, existsSync(sandbox.dataDir)]).toEqual([1, false]);
  expect(stderr).toContain(existsSync(SGX_DEVICE) ? 'Run "tfaas host init" first' : "This machine offers no SGX");
});
