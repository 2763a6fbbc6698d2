import { progress } from "../../scripts/lib/processes.js";
import { HttpsCaller } from "../load/https-caller.js";
import { driveWithHttps } from "../load/https.js";
import { cpuSeconds } from "../measure/usage.js";
import type { Server } from "../servers/server.js";
import { startNodeOn, startTfaasOn } from "../servers/stateful.js";
import { startValkey } from "../servers/valkey.js";
import type { Contender, Metric, Sample, Scenario } from "./scenario.js";

const concurrency = 64;
const keysPerTransaction = 10_000;
const checkedKeys = 50;
const note = "x".repeat(64);

// The first two are YCSB's workloads B and A. In the third no key is hot, which a cache cannot help much.
const mixes = [
  { name: "95% reads", writeShare: 0.05, isZipf: true },
  { name: "50% reads", writeShare: 0.5, isZipf: true },
  { name: "95% reads, uniform", writeShare: 0.05, isZipf: false },
];

type Mix = (typeof mixes)[number];
type Run = () => Promise<Sample>;

// The load generator sends one body again and again, so the handler picks the key, and checks its value.
const source = `
  const valueOf = (id, balance) => ({ id, balance, note: "${note}" });
  export default async function ({ load, read, count, writeShare, isZipf }, { kv }) {
    const keyOf = (id) => count + "/account/" + String(id).padStart(9, "0");
    if (read !== undefined) return (({ id, note }) => ({ id, note }))(await kv.get(keyOf(read)));
    if (load) {
      await kv.transaction(async (tx) => {
        for (let id = load[0]; id < load[1]; id++) await tx.set(keyOf(id), valueOf(id, 0));
      });
      return true;
    }
    // Rank r comes with a chance of about 1/r. A prime scatters the ranks, so that hot keys are no neighbours.
    const rank = Math.floor(isZipf ? (count + 1) ** Math.random() - 1 : count * Math.random());
    const id = (rank * 1000000007) % count;
    if (Math.random() < writeShare) await kv.set(keyOf(id), valueOf(id, Math.floor(Math.random() * 1e6)));
    else if ((await kv.get(keyOf(id))).id !== id) throw new Error("the value of another key");
    return true;
  }`;

/** `keyCount` is the larger of two sizes. */
export function state(keyCount: number): Scenario {
  const counts = [Math.ceil(keyCount / 10), keyCount];
  const labels = counts.flatMap((count) => mixes.flatMap(({ name }) => Object.values(labelsOf(count, name))));
  return {
    description:
      `one get or set of 100 bytes for each call, on ${concurrency} HTTPS/1.1 connections, with keys by Zipf's law ` +
      "unless it says uniform. Both use one Valkey, which syncs each write",
    metrics: Object.fromEntries(labels.map((label): [string, Metric] => [label, { label, better: "higher" }])),
    async setUp({ durationMs }) {
      const valkey = await startValkey();
      const contenders: Contender[] = [];
      for (const [name, start] of [["tfaas", startTfaasOn] as const, ["Node ioredis", startNodeOn] as const]) {
        const server = await start(valkey.url, source, counts.length);
        const runs: Run[] = [];
        for (const [index, count] of counts.entries()) {
          progress(`state: loading ${count} keys into ${name}`);
          const sized = { ...server, urls: server.urls.slice(index, index + 1) };
          await fill(sized, count);
          runs.push(...mixes.map((mix) => runOf(sized, valkey.pid, { count, ...mix }, durationMs)));
        }
        const isPeer = start === startNodeOn;
        // The peer is the last to be torn down.
        const tearDown = isPeer ? () => server.stop().then(valkey.stop) : server.stop;
        contenders.push({ name, isPeer, measure: () => inTurn(runs), tearDown });
      }
      // Unrecorded, to warm each server.
      for (const { measure } of contenders) await measure();
      return contenders;
    },
  };
}

function labelsOf(count: number, mix: string) {
  const label = `${count.toLocaleString("en-US")} keys, ${mix}: calls per CPU-second`;
  return { alone: label, withStore: `${label}, with Valkey's` };
}

async function fill({ urls: [url = ""], ca }: Server, count: number): Promise<void> {
  const caller = new HttpsCaller(ca);
  try {
    for (let first = 0; first < count; first += keysPerTransaction) {
      await caller.expect(url, { count, load: [first, Math.min(first + keysPerTransaction, count)] }, true);
    }
    for (let step = 0; step <= checkedKeys; step++) {
      const id = Math.floor(((count - 1) * step) / checkedKeys);
      await caller.expect(url, { count, read: id }, { id, note });
    }
  } finally {
    caller.close();
  }
}

function runOf(server: Server, storePid: number, { name, ...input }: Mix & { count: number }, durationMs: number): Run {
  const drive = () => driveWithHttps(server, { input, output: true, concurrency, durationMs });
  const { alone, withStore } = labelsOf(input.count, name);
  return async () => {
    const [serverBefore, storeBefore] = [cpuSeconds(server.pids), cpuSeconds([storePid])];
    const calls = (await drive()).latenciesUs.length;
    const seconds = cpuSeconds(server.pids) - serverBefore;
    return { [alone]: calls / seconds, [withStore]: calls / (seconds + cpuSeconds([storePid]) - storeBefore) };
  };
}

async function inTurn(runs: Run[]): Promise<Sample> {
  const sample: Sample = {};
  for (const run of runs) Object.assign(sample, await run());
  return sample;
}
