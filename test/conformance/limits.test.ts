import { failureOf } from "../support/failure.js";
import { COUNTER, renamed } from "../support/host.js";
import { evaluator, onEachEngine } from "./targets.js";

const sources = {
  "neighbour.js": COUNTER,
  "hasty.js": evaluator({ timeoutMs: 100 }),
  "small.js": evaluator({ memoryMb: 16, cpuMs: 30_000 }),
};

onEachEngine(sources, (host) => {
  let neighbourCalls = 0;
  afterEach(async () => expect(await host.client.call("neighbour")).toBe(++neighbourCalls));

  it("ends a call that spins, however it catches", async () => {
    const built = await host.build("brief.js", evaluator({ cpuMs: 100 }));
    const bodies = [
      "for (;;) try { for (;;); } catch {}",
      "for (;;) await null",
      `/(a+)+$/.test("a".repeat(99) + "b")`,
    ];
    await host.client.deploy(bodies.map((_, index) => renamed(built, `brief-${index}`)));
    for (const [index, body] of bodies.entries()) {
      expect(await failureOf(host.client.call(`brief-${index}`, body))).toMatchObject({ code: "CPU_LIMIT" });
    }
  });

  it("ends a call that waits for ever", async () => {
    expect(await failureOf(host.client.call("hasty", "await new Promise(() => {})"))).toMatchObject({
      code: "TIMEOUT",
    });
  });

  it.each([
    "const all = []; for (;;) try { all.push({ a: [all.length] }); } catch {}",
    "globalThis.held = new Uint8Array(17 * 2 ** 20)",
    "const all = []; for (let i = 0; i < 24; i++) all.push(new Uint8Array(2 ** 20))",
  ])("ends a call that takes too much memory, and then serves the next: %s", async (body) => {
    expect(await failureOf(host.client.call("small", body))).toMatchObject({ code: "MEMORY_LIMIT" });
    expect(await host.client.call("small", "return 1")).toBe(1);
  });

  it("does not count garbage, cyclic or not", async () => {
    const body = `const held = new Uint8Array(8 * 2 ** 20);
      for (let i = 0; i < 300; i++) { const node = { bytes: new Uint8Array(2 ** 18) }; node.self = node; }
      return held.length`;
    expect(await host.client.call("small", body)).toBe(8 * 2 ** 20);
  });

  it("throws a RangeError for deep recursion, which the function can catch", async () => {
    const body = "const dive = () => dive() + 1; try { dive(); } catch (error) { return error.name; }";
    expect(await host.client.call("small", body)).toBe("RangeError");
  });

  it("refuses an output that is too large, and an input that is too deep", async () => {
    await host.deploy({ "large.js": evaluator() });
    const tooLarge = host.client.call("large", "return new Uint8Array(33 * 2 ** 20)");
    expect(await failureOf(tooLarge)).toMatchObject({ code: "TOO_LARGE" });
    const deep = JSON.parse("[".repeat(1001) + "]".repeat(1001));
    expect(await failureOf(host.client.call("large", deep))).toMatchObject({ code: "BAD_INPUT" });
  });
});
