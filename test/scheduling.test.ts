import { failureOf } from "./support/failure.js";
import { COUNTER, useHost } from "./support/host.js";

const host = useHost();
const range = (length) => Array.from({ length }, (_, index) => index);
const FRESH = "export const config = { freshContext: true };";

describe("freshContext", () => {
  it("gives each call new globals, module state and prototypes", async () => {
    await host.deploy({
      "kept.js": COUNTER,
      "fresh.js": `${FRESH} let calls = 0;
        export default async (mark) => {
          const seen = [++calls, globalThis.mark, [].mark, new URL("https://a.example").mark];
          globalThis.mark = Array.prototype.mark = URL.prototype.mark = mark;
          await new Promise((resolve) => setTimeout(resolve, 5));
          return seen;
        };`,
    });
    expect([await host.client.call("kept"), await host.client.call("kept")]).toEqual([1, 2]);
    for (const mark of range(3)) expect(await host.client.call("fresh", mark)).toEqual([1, null, null, null]);
    const together = await Promise.all(range(20).map((mark) => host.client.call("fresh", mark)));
    expect(together).toEqual(range(20).map(() => [1, null, null, null]));
  });

  it("lets nothing that one call left behind run in the next", async () => {
    await host.deploy({
      "leaver.js": `${FRESH} export default async (leaves) => {
        if (leaves) return void setTimeout(() => { for (;;); }, 5);
        return new Promise((resolve) => setTimeout(resolve, 50, "undisturbed"));
      };`,
    });
    await host.client.call("leaver", true);
    expect(await host.client.call("leaver", false)).toBe("undisturbed");
  });

  it("frees old contexts", async () => {
    await host.deploy({
      "heavy.js": `export const config = { freshContext: true, memoryMb: 16 };
        const table = new Array(1e5).fill(0.5);
        export default () => new TextEncoder().encode("ab").length + table.length;`,
    });
    for (let call = 0; call < 150; call++) expect(await host.client.call("heavy")).toBe(100_002);
  });
});

it("starts another instance for calls that wait behind a long one", async () => {
  await host.deploy({
    "blocker.js": `export const config = { cpuMs: 1500 };
      export default (spins) => { while (spins); return "quick"; };`,
  });
  let hasEnded = false;
  const long = failureOf(host.client.call("blocker", true)).finally(() => (hasEnded = true));
  expect(await host.client.call("blocker", false)).toBe("quick");
  expect(hasEnded).toBe(false);
  expect((await long).code).toBe("CPU_LIMIT");
});

describe("a function's clocks", () => {
  it("stand still while it computes, and move at a timer", async () => {
    await host.deploy({
      "clocks.js": `import { uptime } from "node:os";
        const read = () => [
          Date.now(), +new Date(), performance.now(), process.uptime(), String(process.hrtime.bigint()), uptime(),
          new Event("e").timeStamp, new File([], "f").lastModified, globalThis.Temporal?.Now.instant().toString(),
          new Intl.DateTimeFormat("en", { second: "numeric", fractionalSecondDigits: 3 }).format(),
        ];
        export default async () => {
          const before = read();
          for (let n = 0; n < 5e7; n++) globalThis.sink = n;
          await 0;
          await crypto.subtle.digest("SHA-256", new Uint8Array(1e7));
          const after = read();
          await new Promise((resolve) => setTimeout(resolve, 20));
          return { before, after, later: Date.now() };
        };`,
    });
    const { before, after, later } = await host.client.call("clocks");
    expect(after).toEqual(before);
    expect(later).toBeGreaterThanOrEqual(before[0] + 20);
  });

  it("cannot be built from shared memory, as there is no second thread and no timed wait", async () => {
    await host.deploy({
      "waiter.js": `export default () => {
        try { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); } catch (error) {
          return [error.name, typeof Atomics.waitAsync, typeof Worker];
        }
      };`,
    });
    expect(await host.client.call("waiter")).toEqual(["TypeError", "undefined", "undefined"]);
  });
});
