// What happens where a limit cannot undo the harm.
import { readdirSync, readFileSync } from "node:fs";
import { failureOf } from "./support/failure.js";
import { ECHO, useHost } from "./support/host.js";
import { limited } from "./support/limited.js";
import { cpuTicksOf, isAlive } from "./support/processes.js";
import { until } from "./support/until.js";

const host = useHost(
  {
    "echo.ts": ECHO,
    "gate.js": "export default (ms) => new Promise((resolve) => setTimeout(resolve, ms, ms));",
  },
  { memoryMb: 1024 },
);
// V8 cannot unwind from this, so its thread is parked.
const PARKS = "return new Array(3e7).fill(0).length;";
// Its parser's memory is never given back.
const LEAKS = `return eval("[" + "1,".repeat(1e7) + "]").length;`;

/** Runs `provoke` until another enclave serves, and meanwhile keeps calls in flight, none of which may fail. */
async function expectReplacement(provoke) {
  const { enclave } = host.status.pids;
  let isOver = false;
  const keepCalling = async (name, input) => {
    while (!isOver) expect(await host.client.call(name, input)).toBe(input);
  };
  const replace = async () => {
    for (let round = 0; round < 20 && host.status.pids.enclave === enclave; round++) await provoke(round);
    await until(() => !isAlive(enclave));
  };
  await Promise.all([keepCalling("echo", 1), keepCalling("gate", 200), replace().finally(() => (isOver = true))]);
}

it("holds back a function that keeps leaking, for ever longer, until it is deployed anew", async () => {
  await host.deploy({ "parker.js": limited({ memoryMb: 16, timeoutMs: 1500 }, PARKS) });
  const codes = [];
  while (codes.length < 8 && codes.at(-1) !== "UNAVAILABLE")
    codes.push((await failureOf(host.client.call("parker"))).code);
  // The holds are 250, 500 and 1,000 ms, and a call waits out one of less than half its timeout.
  expect(codes.slice(0, 3)).toEqual(["MEMORY_LIMIT", "MEMORY_LIMIT", "MEMORY_LIMIT"]);
  expect(codes.at(-1)).toBe("UNAVAILABLE");

  await host.deploy({ "parker.js": limited({ memoryMb: 512 }, PARKS) });
  expect(await host.client.call("parker", true)).toBe("ok");
});

it("replaces the enclave once leaks pass its budget, and drops no call", () =>
  expectReplacement(async (round) => {
    await host.deploy({ "leaker.js": limited({ memoryMb: 32, vars: { ROUND: `${round}` } }, LEAKS) });
    await failureOf(host.client.call("leaker"));
  }));

it("replaces the enclave when a function will not stop, and drops no call", async () => {
  await host.deploy({ "endless.js": limited({ cpuMs: 50 }, "[].copyWithin.call({ length: 2 ** 53 - 1 }, 0, 1);") });
  const { enclave } = host.status.pids;
  await expectReplacement(async () => {
    expect((await failureOf(host.client.call("endless"))).code).toBe("CPU_LIMIT");
    await until(() => host.status.pids.enclave !== enclave);
  });
});

it("suspends the function that was running on a thread that crashed, and no other", async () => {
  await host.deploy({ "crasher.js": limited({}, "for (;;);") });
  const { enclave } = host.status.pids;
  const before = cpuTicksOf(enclave);
  const calls = [failureOf(host.client.call("crasher")), failureOf(host.client.call("gate", 20_000))];
  await until(() => cpuTicksOf(enclave) > before + 30);

  // No function is known to crash V8, so this stands in for one. Linux gives the signal to the thread that is named.
  const ticksOf = (thread) => Number(readFileSync(`/proc/${enclave}/task/${thread}/stat`, "utf8").split(" ")[13]);
  const threads = readdirSync(`/proc/${enclave}/task`).filter((thread) => Number(thread) !== enclave);
  const started = threads.map(ticksOf);
  const spinner = await until(() => threads.find((thread, index) => ticksOf(thread) > started[index] + 10));
  process.kill(Number(spinner), "SIGSEGV");
  for (const call of calls) expect(await call).toMatchObject({ code: "UNAVAILABLE", mayHaveRun: true });

  expect(await host.client.call("gate", 1)).toBe(1);
  const refusal = { code: "UNAVAILABLE", mayHaveRun: false, message: expect.stringContaining("suspended") };
  expect(await failureOf(host.client.call("crasher", true))).toMatchObject(refusal);
});
