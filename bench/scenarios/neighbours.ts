import { setTimeout as sleep } from "node:timers/promises";
import { TfaasError, type Client } from "../../sdk/index.js";
import { quantile } from "../measure/statistics.js";
import { startSharedHost, timeCall } from "../servers/shared-host.js";
import type { Scenario } from "./scenario.js";

const metrics = {
  p50Ms: { label: "p50 latency, ms", better: "lower" },
  p99Ms: { label: "p99 latency, ms", better: "lower" },
  failed: { label: "failed calls", better: "lower" },
} as const;

const hostileBodies = [
  "for (;;);",
  "for (;;) await 0;",
  `/^(a+)+$/.test("a".repeat(64) + "b");`,
  "for (let n = 3n; ; ) n = (n * n) % (1n << 1000000n);",
  "for (const all = []; ; ) all.push({ n: [all.length] });",
  "for (const all = []; ; ) all.push(new Uint8Array(1e6).fill(1));",
  "new Array(2e8).fill(1);",
  `"x".repeat(2e8).split("");`,
];
const callsPerTenant = 2;

export const neighbours: Scenario<keyof typeof metrics> = {
  description: "a call every 5 ms, alone and beside eight providers that spin or allocate without end",
  metrics,
  isLong: true,
  setUp: async ({ durationMs }) => [
    { name: "alone", isPeer: true, measure: () => measure([], 4 * durationMs) },
    { name: "beside eight", isPeer: false, measure: () => measure(hostileBodies, 20 * durationMs) },
  ],
};

async function measure(bodies: string[], durationMs: number) {
  const host = await startSharedHost();
  const client = await host.newProvider();
  await client.deploy([await host.build("good", "export default (n) => n + 1;")]);
  const tenants = [];
  for (const body of bodies) {
    const tenant = await host.newProvider();
    await tenant.deploy([await host.build("bad", `export default async () => { ${body} };`)]);
    tenants.push(tenant);
  }

  const signal = AbortSignal.timeout(durationMs);
  const attacks = tenants.flatMap((tenant) => Array.from({ length: callsPerTenant }, () => attack(tenant, signal)));
  const latencies: number[] = [];
  let failed = 0;
  // On a schedule, so that a stall counts against every call that it would have delayed.
  const calls = [];
  for (let n = 0; !signal.aborted; n++, await sleep(5)) {
    calls.push(
      timeCall(client, "good", n, n + 1).then(
        (ms) => latencies.push(ms),
        () => failed++,
      ),
    );
  }
  await Promise.all([...calls, ...attacks]);
  await host.stop();
  return { p50Ms: quantile(latencies, 0.5), p99Ms: quantile(latencies, 0.99), failed };
}

async function attack(tenant: Client, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await tenant.call("bad", null, { signal }).catch(async (error: unknown) => {
      // A refusal comes at once, and this process is also the one that times the good calls.
      if (error instanceof TfaasError && !error.mayHaveRun) await sleep(20);
    });
  }
}
