// What must hold under Gramine at the size that ships, with hardware or without.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import { ENCLAVE_SIZES } from "../../sdk/host/enclave-sizes.js";
import { failureOf } from "./failure.js";
import { renamed, type TestHost } from "./host.js";
import { limited } from "./limited.js";
import { residentMbOf } from "./processes.js";
import { until } from "./until.js";

// (memory (export "memory") 1) (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))
const LOAD =
  "0061736d0100000001060160017f017f030201000503010001071102066d656d6f72790200046c6f616400000a0901070020002d00000b";
const WASM = `const module = new WebAssembly.Module(Uint8Array.from("${LOAD}".match(/../g), (byte) => parseInt(byte, 16)));
const kept = [];
export default ({ memories, value }) => {
  while (kept.length < memories) kept.push(new WebAssembly.Instance(module).exports);
  const { memory, load } = kept.at(-1);
  const last = (memory.grow(15) + 15) * 65536 - 1;
  new Uint8Array(memory.buffer)[last] = value;
  const attempt = (address) => { try { return load(address); } catch (error) { return error.name; } };
  return [last, last + 1, -1].map(attempt);
};`;

export function testLibraryOs(host: TestHost, mode: "gramine" | "sgx"): void {
  const pid = () => host.status.pids.enclave;
  const addressGib = () =>
    Number(/^VmSize:\s+(\d+)/m.exec(readFileSync(`/proc/${pid()}/status`, "utf8"))?.[1]) / 2 ** 20;
  const deployCopies = async (count: number, file: string, source: string) => {
    const built = await host.build(file, source);
    const deployed = await host.client.deploy(
      Array.from({ length: count }, (_, i) => renamed(built, `${file[0]}${i}`)),
    );
    return deployed.map(({ name }) => name);
  };

  it("gives the library OS's process as the enclave's", () => {
    expect(host.status.mode).toBe(mode);
    expect(readlinkSync(`/proc/${pid()}/exe`)).toMatch(mode === "sgx" ? /gramine\/sgx\// : /gramine\/direct\//);
  });

  it("runs many WebAssembly functions at once, each within its bounds", async () => {
    const names = await deployCopies(12, "wasm.js", WASM);
    const before = addressGib();
    const outputs = await Promise.all(names.map((name, value) => host.client.call(name, { memories: 1, value })));
    expect(outputs).toEqual(names.map((_, value) => [value, "RuntimeError", "RuntimeError"]));
    expect(addressGib() - before).toBeLessThan(names.length);
  });

  it("lets no function take the addresses that others need", async () => {
    await host.deploy({ "hoarder.js": `export const config = { memoryMb: 512 };\n${WASM}` });
    expect(await host.client.call("hoarder", { memories: 20, value: 7 })).toEqual([7, "RuntimeError", "RuntimeError"]);
    // Each reserves 512 MiB, and is charged under 1 MiB.
    expect((await failureOf(host.client.call("hoarder", { memories: 80, value: 7 }))).code).toBe("MEMORY_LIMIT");
  });

  it("does not touch the pages that an isolate only reserves", async () => {
    const names = await deployCopies(10, "idle.js", "export default () => 1;");
    const before = residentMbOf(pid());
    for (const name of names) await host.client.call(name);
    expect(residentMbOf(pid()) - before).toBeLessThan(names.length * 16);
  });

  it("queues calls when threads run out, and charges none for the time that it was paused", async () => {
    const cpuMs = 40;
    const { threads } = ENCLAVE_SIZES[0];
    const names = await deployCopies(threads + 6, "spin.js", limited({ cpuMs }, "for (;;);"));
    const began = performance.now();
    const failures = await Promise.all(names.map((name) => failureOf(host.client.call(name))));
    expect(failures.map(({ code }) => code)).toEqual(names.map(() => "CPU_LIMIT"));
    expect(performance.now() - began).toBeGreaterThan((0.7 * names.length * cpuMs) / availableParallelism());
    // A worker never exits, so this is the most that there were.
    expect(readdirSync(`/proc/${pid()}/task`).length).toBeLessThanOrEqual(threads);
  });

  it("opens its realm again in a successor, and after a crash", async () => {
    const { realm } = host.client.attestation;
    await host.deploy({ "kept.js": "export default () => 'kept';" });
    await host.replaceEnclave();
    const successor = pid();
    process.kill(successor, "SIGKILL");
    await until(() => pid() !== successor);
    const client = await host.connect();
    expect([client.attestation.realm, await client.call("kept")]).toEqual([realm, "kept"]);
  });
}
