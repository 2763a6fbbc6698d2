// A stream of any length passes in a fixed amount of memory.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { useHost } from "./support/host.js";
import { growthMbDuring } from "./support/processes.js";
import { endless } from "./support/streams.js";
import { postJson, useTransports } from "./support/transports.js";

const CONFIG = "export const config = { public: true, cpuMs: 300_000, timeoutMs: 300_000 };";
const host = useHost({
  "pipe.ts": `${CONFIG}
    export default { fetch: (request) => new Response(request.body.pipeThrough(new TransformStream())) };`,
  "counter.ts": `${CONFIG}
    export default async function* (input) {
      if (typeof input === "number") for (let count = 0; count < input; count++) yield count;
      else {
        let count = 0;
        for await (const _ of input) count++;
        yield count;
      }
    }`,
});
const transports = useTransports(host);
const MAX_GROWTH_MB = 64;
const MILLION = 1e6;
const BLOCK = randomBytes(65_536);
const TWO_BLOCKS = Buffer.concat([BLOCK, BLOCK]);
const growthDuring = (work: () => Promise<unknown>) => growthMbDuring(Object.values(host.status.pids), work);
jest.setTimeout(300_000);

describe.each(transports.all)("over $label, neither process grows by 64 MB", (transport) => {
  // Twice the allowance shows any buffering, so one transport is enough for the long run.
  const totalMib = transport === transports.sdk ? 1_024 : 128;

  it(`while ${totalMib} MiB pass through a function to a slow reader`, async () => {
    const source = endless(BLOCK, (totalMib * 2 ** 20) / BLOCK.length);
    let received = 0;
    let mostAhead = 0;
    const growth = await growthDuring(async () => {
      let nextPauseAt = 0;
      for await (const part of (await transport.send("pipe", "/", { method: "POST", body: source.values })).body) {
        for (let offset = 0; offset < part.length; offset += BLOCK.length) {
          const piece = part.subarray(offset, offset + BLOCK.length);
          const start = received % BLOCK.length;
          if (TWO_BLOCKS.compare(piece, 0, piece.length, start, start + piece.length)) throw new Error("Bytes changed");
          received += piece.length;
        }
        mostAhead = Math.max(mostAhead, source.made * BLOCK.length - received);
        if (received < nextPauseAt) continue;
        // Time for an unchecked sender to run far ahead.
        await sleep(nextPauseAt === 0 ? 500 : 20);
        nextPauseAt += 2 ** 25;
      }
    });
    expect(received).toBe(totalMib * 2 ** 20);
    expect(mostAhead).toBeLessThan(MAX_GROWTH_MB * 1e6);
    expect(growth).toBeLessThan(MAX_GROWTH_MB);
  });
});

describe("neither process grows by 64 MB while a million small values", () => {
  it("come out", async () => {
    let count = 0;
    const growth = await growthDuring(async () => {
      for await (const part of (await transports.https[0].send("counter", "", postJson(MILLION))).body) {
        for (const byte of part) if (byte === 10) count++;
      }
    });
    expect(count).toBe(MILLION);
    expect(growth).toBeLessThan(MAX_GROWTH_MB);
  });

  it("go in", async () => {
    const { values } = endless(Buffer.from("a"), MILLION);
    const growth = await growthDuring(async () => expect(await host.client.call("counter", values)).toEqual([MILLION]));
    expect(growth).toBeLessThan(MAX_GROWTH_MB);
  });
});
