import { chmodSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../../test/support/sandbox.js";
import { DAY_MS, writeCache } from "../collateral/cache.js";
import { Machine } from "./finding.js";
import { diagnose } from "./index.js";

const { PATH } = process.env;
const QCNL = "etc/sgx_default_qcnl.conf";
let sandbox: Sandbox;
let machine: Machine;

const at = (path: string) => join(sandbox.dir, path);
const write = (path: string, text = "") => sandbox.write(path, text);
const remove = (path: string) => rmSync(at(path));
const cpu = (vendor: string, flags: string) =>
  write("proc/cpuinfo", `vendor_id\t: ${vendor}\nflags\t\t: fpu ${flags} aes\n`);
const sgx2 = (has: boolean) =>
  chmodSync(write("bin/is-sgx-available", `#!/bin/sh\necho 'SGX2 (EAUG, EACCEPT, EMODPR, ...): ${has}'\n`), 0o755);
const launcher = (name: string, version: string) =>
  write(`bin/${name}`, `HOST_PAL_PATH=${at("gramine/sgx")}\necho "Gramine ${version} (commit)"\n`);
const expiresIn = (days: number) =>
  writeCache(sandbox.dataDir, {
    collateral: {},
    fetchedAt: new Date(),
    expiresAt: new Date(Date.now() + days * DAY_MS),
  });

/** All but the measurement, which a made-up Gramine cannot take. */
async function troubles() {
  const { checks } = await diagnose(sandbox.dataDir, machine);
  return checks.filter(({ name, status }) => status !== "ok" && name !== "measurement");
}

beforeEach(() => {
  sandbox = new Sandbox();
  machine = new Machine(sandbox.dir, "20.11.0");
  process.env.PATH = at("bin");
  cpu("GenuineIntel", "sgx sgx_lc");
  sgx2(true);
  write("proc/sys/kernel/osrelease", "6.8.0-1017-azure\n");
  write("proc/mounts", "udev /dev devtmpfs rw,nosuid 0 0\ntmpfs /dev/shm tmpfs rw,noexec 0 0\n");
  write("dev/sgx_enclave");
  chmodSync(write("dev/sgx_provision"), 0o660);
  const { uid, gid } = statSync(at("dev/sgx_provision"));
  write("etc/passwd", `aesmd:x:${uid + 1}:${gid + 1}::/var/opt/aesmd:/sbin/nologin\n`);
  write("etc/group", `enclaves:x:${gid}:ada,aesmd\n`);
  for (const name of ["gramine-direct", "gramine-sgx"]) launcher(name, "1.9");
  for (const file of ["libsysdb.so", "runtime/glibc/libc.so.6"]) write(`gramine/${file}`);
  write("var/run/aesmd/aesm.socket");
  write("usr/lib/x86_64-linux-gnu/libdcap_quoteprov.so.1");
  write(
    QCNL,
    '{\n  // "pccs_url": "https://old.example"\n  "pccs_url": "https://localhost:8081/sgx/certification/v4/"\n  ,"retry_times": 6\n}',
  );
  write("proc/net/tcp", "   0: 0100007F:1F91 00000000:0000 0A 00000000:00000000\n");
  expiresIn(29.5);
});
afterEach(() => {
  process.env.PATH = PATH;
  return sandbox.dispose();
});

it("finds every mode ready on a machine that has it all", async () => {
  expect(await troubles()).toEqual([]);
  const ready = { ready: true, missing: [] };
  expect(await diagnose(sandbox.dataDir, machine)).toMatchObject({
    modes: { emulated: ready, gramine: ready, sgx: ready },
    collateral: { daysLeft: 29 },
  });
});

it.each<[string, string, string, () => unknown]>([
  ["Node", "missing", "Node 20", () => (machine = new Machine(sandbox.dir, "18.20.4"))],
  ["FLC", "missing", "Unlock launch control", () => cpu("GenuineIntel", "sgx")],
  ["SGX2 (EDMM)", "missing", "SGX1 alone", () => sgx2(false)],
  ["SGX2 (EDMM)", "unknown", "Install Gramine", () => remove("bin/is-sgx-available")],
  ["kernel", "missing", "Linux 6.0", () => write("proc/sys/kernel/osrelease", "5.15.0-91\n")],
  ["/dev/sgx_enclave", "missing", "does not exist", () => remove("dev/sgx_enclave")],
  // No file's mode would stop a test that runs as root.
  ["/dev/sgx_enclave", "missing", "usermod -aG enclaves", () => (machine.mayUse = () => false)],
  ["/dev/sgx_enclave", "missing", "remount,exec", () => write("proc/mounts", "udev /dev devtmpfs rw,noexec 0 0\n")],
  ["/dev/sgx_provision", "missing", "does not exist", () => remove("dev/sgx_provision")],
  ["/dev/sgx_provision", "warning", "sgx_prv", () => chmodSync(at("dev/sgx_provision"), 0o600)],
  ["/dev/sgx_provision", "warning", "sgx_prv", () => remove("etc/group")],
  ["gramine-direct", "missing", "not on PATH", () => remove("bin/gramine-direct")],
  ["gramine-sgx", "missing", "version 1.7", () => launcher("gramine-sgx", "1.7")],
  ["AESM", "missing", "sgx-aesm-service", () => remove("var/run/aesmd/aesm.socket")],
  [
    "quote provider",
    "missing",
    "libsgx-dcap-default-qpl",
    () => remove("usr/lib/x86_64-linux-gnu/libdcap_quoteprov.so.1"),
  ],
  ["PCCS", "unknown", "missing or unreadable", () => remove(QCNL)],
  ["PCCS", "missing", "no valid pccs_url", () => write(QCNL, '{ "pccs_url": ')],
  ["PCCS", "warning", "nothing listens", () => write(QCNL, "PCCS_URL=https://localhost:8082/\n")],
  ["collateral", "unknown", "none yet", () => write(".tfaas/collateral.json", "{")],
  ["collateral", "warning", "1 day left", () => expiresIn(1.5)],
  ["collateral", "warning", "expired on", () => expiresIn(-1)],
])("finds %s, and nothing else, to be %s: %s", async (name, status, words, spoil) => {
  spoil();
  const found = await troubles();
  expect(found).toEqual([expect.objectContaining({ name, status, fix: expect.stringMatching(/^[A-Z].*\.$/) })]);
  expect(`${found[0].found} ${found[0].fix}`).toContain(words);
});

it("rules out only the modes that need what is missing", async () => {
  cpu("AuthenticAMD", "sgx_like");
  remove("var/run/aesmd/aesm.socket");
  expect((await diagnose(sandbox.dataDir, machine)).modes).toEqual({
    emulated: { ready: true, missing: [] },
    gramine: { ready: true, missing: [] },
    sgx: { ready: false, missing: ["SGX", "FLC", "SGX2 (EDMM)", "AESM"] },
  });
});

it("is a command that reads the data folder it is given", async () => {
  remove("bin/gramine-direct");
  const { status, stdout } = await sandbox.tfaas(["doctor"]);
  expect({ status, stdout }).toEqual({
    status: 0,
    stdout: expect.stringMatching(/29 days left[^]*mode gramine +lacks gramine-direct/),
  });
  const { value } = await sandbox.json(["doctor", "--data-dir", "elsewhere"]);
  expect(value).toMatchObject({ modes: { emulated: { ready: true } }, collateral: null });
});
