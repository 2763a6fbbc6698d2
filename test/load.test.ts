import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { nativeProgram } from "../sdk/host/programs.js";
import type { Bundle } from "../sdk/index.js";
import { failureOf } from "./support/failure.js";
import { ECHO, SLEEPER, useHost } from "./support/host.js";
import { cpuTicksOf, mappingsOf, readsAndWritesOf } from "./support/processes.js";
import { until } from "./support/until.js";

const LIMIT_BYTES = 32 * 1024 * 1024;
const roomy = "export const config = { memoryMb: 512 };";
const host = useHost({
  "echo.ts": `${roomy}\n${ECHO}`,
  "sleeper.ts": SLEEPER,
  "filler.ts": `${roomy}\nexport default (length: number) => new Uint8Array(length);`,
});
const range = (length: number) => Array.from({ length }, (_, index) => index);

describe("the size limit", () => {
  it("lets 32 MiB of bytes through, both ways", async () => {
    const input = randomBytes(LIMIT_BYTES);
    expect(input.equals((await host.client.call("echo", input)) as Uint8Array)).toBe(true);
  });

  it("lets 32 MiB of JSON through, both ways, beside small calls", async () => {
    const input = "é".repeat(LIMIT_BYTES / 2 - 1);
    const [large, small] = await Promise.all([host.client.call("echo", input), host.client.call("echo", 1)]);
    expect([large === input, small]).toEqual([true, 1]);
  });

  it("stops an input or an output of one byte more", async () => {
    const input = await failureOf(host.client.call("echo", new Uint8Array(LIMIT_BYTES + 1)));
    expect(input).toMatchObject({ code: "TOO_LARGE", mayHaveRun: false });
    const output = await failureOf(host.client.call("filler", LIMIT_BYTES + 1));
    expect(output).toMatchObject({ code: "TOO_LARGE", mayHaveRun: true });
  });
});

it("answers a thousand calls in flight on one connection, each with its own output", async () => {
  const waits = range(1_000).map((index) => (index * 37) % 100);
  expect(await Promise.all(waits.map((ms) => host.client.call("sleeper", ms)))).toEqual(waits);
});

it("drops no call while a function is redeployed, and serves each version once it is acknowledged", async () => {
  const source = (version: number) => `export default () => new Promise((done) => setTimeout(done, 3, ${version}));`;
  const versions: Bundle[] = [];
  for (const version of range(6)) versions.push(await host.build("moving.ts", source(version)));
  await host.client.deploy([versions[0]]);

  let acknowledged = 0;
  const callers = range(16).map(async () => {
    for (let last = false, calls = 0; !last && calls < 5_000; calls++) {
      const oldestAllowed = acknowledged;
      last = oldestAllowed === versions.length - 1;
      expect(await host.client.call("moving")).toBeGreaterThanOrEqual(oldestAllowed);
    }
  });
  const deployer = async () => {
    for (; acknowledged < versions.length - 1; acknowledged++) {
      await sleep(30);
      await host.client.deploy([versions[acknowledged + 1]]);
    }
  };
  await Promise.all([...callers, deployer()]);
});

describe("the boundary", () => {
  it("costs the enclave far fewer reads and writes than calls under load", async () => {
    const { enclave } = host.status.pids;
    const before = readsAndWritesOf(enclave);
    for (let round = 0; round < 20; round++) await Promise.all(range(500).map((n) => host.client.call("echo", n)));
    expect(readsAndWritesOf(enclave) - before).toBeLessThan((20 * 500) / 4);
  });

  it("uses no CPU when idle, with a client connected and functions loaded", async () => {
    const { host: hostPid, enclave } = host.status.pids;
    const ticks = () => cpuTicksOf(hostPid) + cpuTicksOf(enclave);
    // Polled, as the garbage of the tests above may still be being collected.
    const wasIdle = await until(async () => {
      const before = ticks();
      await sleep(1_500);
      return ticks() === before;
    });
    expect(wasIdle).toBe(true);
  });

  it("leaves V8 and OpenSSL out of the host", () => {
    const libraries = (pid: number) =>
      mappingsOf(pid)
        .map(({ name }) => name.split("/").at(-1))
        .join("\n");
    // Gramine copies each library in, and leaves it no name.
    expect(libraries(host.status.pids.enclave)).toMatch(host.status.mode === "emulated" ? /libnode/ : /libpal/);
    expect(libraries(host.status.pids.host)).not.toMatch(/libnode|libv8|libssl|libcrypto/);
    // Nor are they linked in statically.
    expect(readFileSync(nativeProgram("tfaas-host"), "latin1").match(/OpenSSL \d|_ZN2v8|EVP_/)?.[0]).toBeUndefined();
  });
});
