import { setTimeout as sleep } from "node:timers/promises";
import { callEach } from "../load/https.js";
import { liveThreadsCpuNs } from "../measure/usage.js";
import { tfaas } from "../servers/tfaas.js";
import { signedEcho, signedEchoLoad } from "./echo.js";
import type { Scenario } from "./scenario.js";

// The last calls' usage report is written within this time, and is part of their cost.
const reportMs = 2500;

export const idle: Scenario<"corePercent"> = {
  description: "host and enclave with many functions loaded, and no calls",
  metrics: { corePercent: { label: "CPU, % of a core", better: "lower" } },
  async setUp({ functions, durationMs }) {
    const server = await (await tfaas.install(signedEcho, functions)).start();
    const measure = async () => {
      // In each round, so that none has been idle long enough to be unloaded.
      await callEach(server, signedEchoLoad);
      await sleep(reportMs);
      const beforeNs = liveThreadsCpuNs(server.pids);
      await sleep(2 * durationMs);
      return { corePercent: ((liveThreadsCpuNs(server.pids) - beforeNs) / (2e6 * durationMs)) * 100 };
    };
    return [{ name: "tfaas", isPeer: false, measure, tearDown: server.stop }];
  },
};
