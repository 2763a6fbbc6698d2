import { failureOf } from "./support/failure.js";
import { ECHO, SLEEPER, useHost } from "./support/host.js";
import { cpuTicksOf } from "./support/processes.js";
import { until } from "./support/until.js";

const host = useHost({ "echo.ts": ECHO, "sleeper.ts": SLEEPER });
const limited = (config: object, body: string) =>
  `export const config = ${JSON.stringify(config)};\nexport default async (ok) => { if (ok) return "ok"; ${body} };`;

it("keeps one function's globals and prototypes from another, even with the same code", async () => {
  const source = `export default (mark) => {
    if (mark) globalThis.mark = Object.prototype.inherited = Symbol[Symbol.for("mark")] = mark;
    return [globalThis.mark, {}.inherited, Symbol[Symbol.for("mark")]];
  };`;
  await host.deploy({ "writer.js": source, "reader.js": source });
  await host.client.call("writer", "mine");
  expect(await host.client.call("reader")).toEqual([null, null, null]);
  expect(await host.client.call("writer")).toEqual(["mine", "mine", "mine"]);
});

it("ends an endless loop with CPU_LIMIT, while other functions keep answering", async () => {
  await host.deploy({ "spin.js": limited({ cpuMs: 2_000 }, "for (;;);") });
  const { enclave } = host.status.pids;
  const ticksBefore = cpuTicksOf(enclave);
  let hasEnded = false;
  const spinning = failureOf(host.client.call("spin")).finally(() => (hasEnded = true));
  await until(() => cpuTicksOf(enclave) > ticksBefore + 10);

  for (let call = 0; call < 10; call++) expect(await host.client.call("echo", call)).toBe(call);
  expect(hasEnded).toBe(false);
  expect(await spinning).toMatchObject({ code: "CPU_LIMIT", mayHaveRun: true });
  expect(await host.client.call("spin", true)).toBe("ok");
});

it.each([
  ["CPU_LIMIT", "microtasks", { cpuMs: 100 }, "for (;;) await 0;"],
  ["CPU_LIMIT", "timer-loop", { cpuMs: 100 }, "await new Promise(() => setTimeout(() => { for (;;); }, 1));"],
  ["TIMEOUT", "never-settles", { timeoutMs: 200 }, "await new Promise(() => {});"],
  ["TIMEOUT", "short-waits", { timeoutMs: 200 }, "for (;;) await new Promise((resolve) => setTimeout(resolve, 5));"],
  ["MEMORY_LIMIT", "hoarder", { memoryMb: 16 }, "const all = []; for (;;) all.push({ n: [all.length] });"],
])("gives %s to %s, and harms no other call", async (code, name, config, body) => {
  await host.deploy({ [`${name}.js`]: limited(config, body) });
  const { enclave } = host.status.pids;
  const neighbour = host.client.call("sleeper", 300);
  expect(await failureOf(host.client.call(name))).toMatchObject({ code, mayHaveRun: true });
  expect(await neighbour).toBe(300);
  expect(await host.client.call(name, true)).toBe("ok");
  expect(host.status.pids.enclave).toBe(enclave);
});

it("limits the CPU of a module's top level", async () => {
  await host.deploy({ "stuck.js": "export const config = { cpuMs: 100 };\nexport default () => 1;\nwhile (Date);" });
  expect((await failureOf(host.client.call("stuck"))).code).toBe("CPU_LIMIT");
});

it("keeps a connection usable after its caller gives up a call", async () => {
  expect((await failureOf(host.client.call("sleeper", 20_000, { timeoutMs: 50 }))).code).toBe("TIMEOUT");
  expect(await host.client.call("sleeper", 1)).toBe(1);
});
