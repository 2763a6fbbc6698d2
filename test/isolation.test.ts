import { failureOf } from "./support/failure.js";
import { ECHO, renamed, SLEEPER, useHost } from "./support/host.js";
import { limited } from "./support/limited.js";
import { cpuTicksOf } from "./support/processes.js";
import { until } from "./support/until.js";

const host = useHost({ "echo.ts": ECHO, "sleeper.ts": SLEEPER });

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

it("gives each function an isolate that no other has had, whether it was made ahead or not", async () => {
  const source = "export default () => [(globalThis.calls = (globalThis.calls ?? 0) + 1), Math.random()];";
  const built = await host.build("counter.js", source);
  const names = Array.from({ length: 12 }, (_, index) => `counter-${index}`);
  await host.client.deploy(names.map((name) => renamed(built, name)));
  const answers = [
    await host.client.call(names.pop()),
    ...(await Promise.all(names.map((name) => host.client.call(name)))),
  ];
  expect(answers.map(([calls]) => calls)).toEqual(Array(12).fill(1));
  expect(new Set(answers.map(([, random]) => random)).size).toBe(12);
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

it("keeps a connection usable after its caller gives up a call", async () => {
  expect((await failureOf(host.client.call("sleeper", 20_000, { timeoutMs: 50 }))).code).toBe("TIMEOUT");
  expect(await host.client.call("sleeper", 1)).toBe(1);
});
