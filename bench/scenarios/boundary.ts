// What would cost more on hardware, or with more cores, than this machine can show.
import { driveWithHttps } from "../load/https.js";
import type { LoadResult } from "../load/load.js";
import { driveWithSdk } from "../load/sdk.js";
import { countSyscalls } from "../measure/syscalls.js";
import { liveThreadsCpuNs } from "../measure/usage.js";
import { tfaas, type TfaasServer } from "../servers/tfaas.js";
import { echo, echoLoad } from "./echo.js";
import type { Scenario } from "./scenario.js";
import { workloadOf } from "./workloads.js";

const metrics = {
  syscalls: { label: "the enclave's system calls per request", better: "lower" },
  lockedUs: { label: "enclave CPU outside the isolate, µs", better: "lower" },
  lockedPercent: { label: "that as % of host and enclave", better: "lower" },
  hostPercent: { label: "the host's loop, %", better: "lower" },
} as const;

export const boundary: Scenario<keyof typeof metrics> = {
  description: "the enclave's exits, and an upper bound on the part of a call that holds its lock",
  metrics,
  async setUp({ durationMs }) {
    const cube = workloadOf("3dcube");
    const [echoes, cubes] = [
      await (await tfaas.install(echo)).start(),
      await (await tfaas.install(cube.source)).start(),
    ];
    const load = { ...echoLoad, durationMs };
    const contenders = [
      { ...contender("HTTPS echo", echoes, () => driveWithHttps(echoes, load)), tearDown: echoes.stop },
      contender("SDK echo", echoes, () => driveWithSdk(echoes, load)),
      contender("lone echo", echoes, () => driveWithHttps(echoes, { ...load, concurrency: 1 })),
      {
        ...contender("3dcube", cubes, () => driveWithHttps(cubes, { ...cube.load, durationMs })),
        tearDown: cubes.stop,
      },
    ];
    // Unrecorded, to warm them.
    for (const { measure } of contenders) await measure();
    return contenders;
  },
};

/** All that is metered runs without the lock. The rest of the enclave's CPU holds it, but for sleeping and waking. */
function contender(name: string, server: TfaasServer, drive: () => Promise<LoadResult>) {
  const meteredNs = async () => {
    const { rows } = JSON.parse(await server.command("usage", "--json")) as { rows: { computeMs: number }[] };
    return (rows[0]?.computeMs ?? 0) * 1e6;
  };
  const cpuNs = () => ({ all: liveThreadsCpuNs(server.pids), enclave: liveThreadsCpuNs([server.enclavePid]) });
  const measure = async () => {
    const meteredBeforeNs = await meteredNs();
    const stopCounting = await countSyscalls(server.enclavePid);
    const before = cpuNs();
    const calls = (await drive()).latenciesUs.length;
    const after = cpuNs();
    const syscalls = (await stopCounting()) / calls;
    const [allNs, enclaveNs] = [after.all - before.all, after.enclave - before.enclave];
    const lockedNs = enclaveNs - ((await meteredNs()) - meteredBeforeNs);
    return {
      syscalls,
      lockedUs: lockedNs / calls / 1000,
      lockedPercent: (lockedNs / allNs) * 100,
      hostPercent: (1 - enclaveNs / allNs) * 100,
    };
  };
  return { name, isPeer: false, measure };
}
