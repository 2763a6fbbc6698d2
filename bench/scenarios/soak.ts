import type { Client } from "../../sdk/index.js";
import { median } from "../measure/statistics.js";
import { pssBytes } from "../measure/usage.js";
import { variantOf } from "../servers/bundles.js";
import { VARIANT } from "../servers/server.js";
import { startSharedHost, timeCall } from "../servers/shared-host.js";
import type { Scenario } from "./scenario.js";

const metrics = {
  earlyMb: { label: "memory (PSS) after a tenth of the calls, MB", better: "lower" },
  lateMb: { label: "memory (PSS) after all of them, MB", better: "lower" },
  growth: { label: "the second over the first", better: "lower" },
} as const;

const source = `export default (input) => {
  if (input === "stream") return (async function* () { yield 1; yield "${VARIANT}"; })();
  if (input === "throw") throw new Error("as asked");
  if (input === "timer") return new Promise((resolve) => setTimeout(resolve, 1, "timer"));
  if (input === "digest") return crypto.subtle.digest("SHA-256", new Uint8Array(99)).then((hash) => hash.byteLength);
  return input.length;
};`;
const functionCount = 20;
const callsPerRedeploy = 1_000;
const concurrency = 32;
const text = "x".repeat(2_000);
const bytes = new Uint8Array(10_000);

export const soak: Scenario<keyof typeof metrics> = {
  description: `JSON, bytes, streams, timers, hashes and errors on ${functionCount} functions, with a redeploy every ${callsPerRedeploy} calls`,
  metrics,
  isLong: true,
  setUp: async ({ calls }) => [{ name: "tfaas", isPeer: false, measure: () => measure(calls) }],
};

async function measure(calls: number) {
  const host = await startSharedHost();
  const client = await host.newProvider();
  const built = await host.build("mixed", source);
  let version = 0;
  const redeploy = () => client.deploy([variantOf(built, `f${version % functionCount}`, version++)]);
  while (version < functionCount) await redeploy();
  const pids = await host.pids();

  let made = 0;
  // Collectors make memory a saw-tooth, so each figure is the median over the last fiftieth of the calls.
  const runUntil = async (total: number) => {
    const samples: number[] = [];
    const keepCalling = async () => {
      for (let index = made++; index < total; index = made++) {
        if (index % callsPerRedeploy === 0) await redeploy();
        if (index % 500 === 0 && total - index <= calls / 50) samples.push(pssBytes(pids) / 1e6);
        await callOnce(client, `f${index % functionCount}`, index % 7);
      }
    };
    await Promise.all(Array.from({ length: concurrency }, keepCalling));
    return median([...samples, pssBytes(pids) / 1e6]);
  };
  const earlyMb = await runUntil(calls / 10);
  const lateMb = await runUntil(calls);
  await host.stop();
  return { earlyMb, lateMb, growth: lateMb / earlyMb };
}

async function callOnce(client: Client, name: string, kind: number): Promise<unknown> {
  if (kind === 0) return timeCall(client, name, bytes, bytes.length);
  if (kind === 1) return timeCall(client, name, "timer", "timer");
  if (kind === 2) return timeCall(client, name, "digest", 32);
  if (kind > 4) return timeCall(client, name, text, text.length);
  if (kind === 3) {
    const outcome = await client.call(name, "throw").then(() => "an output", String);
    if (!outcome.includes("as asked")) throw new Error(`${name} gave ${outcome}, not its error`);
    return outcome;
  }
  const values = [];
  for await (const value of client.stream(name, "stream")) values.push(value);
  if (values.length !== 2) throw new Error(`${name} streamed ${values.length} values, not 2`);
  return values;
}
