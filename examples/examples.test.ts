import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../bundler/index.js";
import { call } from "../bundler/test-support.js";

const sampleOf = (name: string) => JSON.parse(readFileSync(join(__dirname, "inputs", `${name}.json`), "utf8"));

/** The example as it is deployed: bundled, and with none of Node's globals. */
async function load<Output>(name: string): Promise<(input?: unknown) => Promise<Output>> {
  const built = await bundle(join(__dirname, `${name}.ts`));
  expect([built.name, built.warnings]).toEqual([name, []]);
  return (input = sampleOf(name)) => call(built, input) as Promise<Output>;
}

it("echo returns its input", async () => {
  expect(await (await load("echo"))()).toEqual(sampleOf("echo"));
});

it("fibonacci is exact", async () => {
  const fibonacci = await load<{ value: string }>("fibonacci");
  const at = async (n: number) => BigInt((await fibonacci({ n })).value);
  expect([await at(0), await at(1), await at(100)]).toEqual([0n, 1n, 354224848179261915075n]);
  // F(2n) = F(n) (2 F(n + 1) - F(n))
  expect(BigInt((await fibonacci()).value)).toBe((await at(625)) * (2n * (await at(626)) - (await at(625))));
  await expect(fibonacci({ n: -1 })).rejects.toThrow("whole number");
});

it("base64 agrees with Node", async () => {
  const base64 = await load("base64");
  for (const input of [sampleOf("base64"), ...["", "a", "é", "100%😀"].map((text) => ({ text, rounds: 1 }))]) {
    let encoded = input.text;
    for (let round = 0; round < input.rounds; round++) encoded = Buffer.from(encoded).toString("base64");
    const expected = { encodedLength: encoded.length, encodedEnd: encoded.slice(-32), roundTrips: true };
    expect(await base64(input)).toEqual(expected);
  }
});

it("jpeg gives back the gradient that its sample was made from", async () => {
  const jpeg = await load<{ width: number; height: number; rgbaBase64: string }>("jpeg");
  const { width, height, rgbaBase64 } = await jpeg();
  const bitmap = [...Buffer.from(rgbaBase64, "base64")];
  const gradient = Array.from({ length: 64 * 64 }, (_, at) => [(at % 64) * 4, (at >> 6) * 4, 128, 255]).flat();
  expect([width, height, bitmap.length]).toEqual([64, 64, gradient.length]);
  expect(Math.max(...gradient.map((value, at) => Math.abs(value - Number(bitmap[at]))))).toBeLessThan(8);
  await expect(jpeg({ jpegBase64: "not base64!" })).rejects.toThrow("not base64");
});

it("3dcube turns and draws the cube", async () => {
  const cube = await load<{ pixelsDrawn: number; corner: number[] }>("3dcube");
  // Face on, it is a square of 400 pixels.
  expect(await cube({ size: 100, frames: 1, degrees: [0, 0, 90] })).toEqual({
    pixelsDrawn: 400,
    corner: [-50, 50, 50],
  });
  // Edge on, it is two rectangles, each 71 by 100, that share a side.
  const edgeOn = await cube({ size: 100, frames: 1, degrees: [0, 45, 0] });
  expect(edgeOn).toEqual({ pixelsDrawn: 2 * (142 + 100) + 99, corner: [70.710678, 50, 0] });
  expect(Math.hypot(...(await cube()).corner)).toBeCloseTo(50 * Math.sqrt(3), 4);
});
