import { shipped } from "../generated/release.js";
import { differenceFromShipped, type Measurements } from "../sdk/host/measure.js";
import { useHost } from "./support/host.js";
import { gramineSuite } from "./support/gramine.js";

const host = useHost();

it("prints the measurement that an emulated host attests to, and without Gramine says what it leaves out", async () => {
  const { value, stderr } = await host.sandbox.json(["measure"], { env: { PATH: "" } });
  expect(value).toEqual({
    emulated: host.client.attestation.measurement,
    lean: shipped.lean,
    hardware: null,
    shipped,
    matchesShipped: true,
  });
  expect(stderr).toMatch(/No MRENCLAVE is computed here.*gramine-sgx is not on PATH/);
});

gramineSuite("measuring for hardware")("with Gramine", () => {
  it("prints a different MRENCLAVE for each size, as the build shipped it", async () => {
    const { stdout } = await host.sandbox.tfaas(["measure"]);
    const printed = [...stdout.matchAll(/^sgx, \d+ MiB +([0-9a-f]{64}) +as shipped$/gm)].map(([, value]) => value);
    expect(printed).toEqual(shipped.hardware.sizes.map(({ mrenclave }) => mrenclave));
    expect(new Set(printed).size).toBe(3);
  }, 180_000);
});

const measured = (emulated: string, mrenclave?: string, build = "makers'"): Measurements => ({
  emulated,
  lean: { emulated: "lean" },
  hardware: mrenclave ? { gramine: { version: "1.9", build }, sizes: [{ memoryMb: 1, threads: 1, mrenclave }] } : null,
});

it.each([
  ["not the one that this release shipped", measured("b"), measured("a", "m")],
  ["lean enclave is not the one", { ...measured("a"), lean: { emulated: "other" } }, measured("a")],
  ["built without Gramine", measured("a", "m"), measured("a")],
  ["Gramine is not the build of 1.9", measured("a", "n", "own"), measured("a", "m")],
  ["a library in dist/native has changed", measured("a", "n"), measured("a", "m")],
])("lays a difference to its cause: %s", (cause, local, release) => {
  expect(differenceFromShipped(local, release)).toContain(cause);
  expect(differenceFromShipped(release, release)).toBeUndefined();
});
