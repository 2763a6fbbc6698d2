// What "Trust More, Serverless" measures besides throughput: its Table 2 and its Figure 4.
import { callEach, driveWithHttps } from "../load/https.js";
import type { Load } from "../load/load.js";
import { median } from "../measure/statistics.js";
import { touchedBytes } from "../measure/usage.js";
import { tfaas } from "../servers/tfaas.js";
import type { Sample, Scenario } from "./scenario.js";
import { workloadNames, workloadOf } from "./workloads.js";

const lower = (label: string) => ({ label, better: "lower" }) as const;
const coldCopies = 10;

export const cube: Scenario = {
  description: "the latency of 3dcube, one call at a time; the overhead is that of the echo",
  metrics: {
    newCold: lower("new connection, cold, ms"),
    newWarm: lower("new connection, warm, ms"),
    newOverhead: lower("new connection, overhead, ms"),
    openCold: lower("open connection, cold, ms"),
    openWarm: lower("open connection, warm, ms"),
    openOverhead: lower("open connection, overhead, ms"),
  },
  async setUp() {
    const [work, echo] = [workloadOf("3dcube"), workloadOf("echo")];
    const cubes = await tfaas.install(work.source, 2 * coldCopies);
    const echoes = await (await tfaas.install(echo.source)).start();
    const measure = async () => {
      const server = await cubes.start();
      const sample: Sample = {};
      for (const [kind, reconnects] of Object.entries({ new: true, open: false })) {
        const urls = server.urls.splice(0, coldCopies);
        const repeat = async (url: string[], load: Pick<Load, "input" | "output">) =>
          driveWithHttps({ urls: url }, { ...load, reconnects, concurrency: 1, durationMs: 1000, calls: 200 });
        sample[`${kind}Cold`] = median((await callEach({ urls }, { ...work.load, reconnects })).latenciesUs) / 1000;
        sample[`${kind}Warm`] = median((await repeat(urls.slice(0, 1), work.load)).latenciesUs) / 1000;
        sample[`${kind}Overhead`] = median((await repeat(echoes.urls, echo.load)).latenciesUs) / 1000;
      }
      await server.stop();
      return sample;
    };
    return [{ name: "tfaas", isPeer: false, measure, tearDown: echoes.stop }];
  },
};

const allWorkloads = ["echo", ...workloadNames];

export const footprint: Scenario = {
  description: "the memory that the enclave touches while it serves one warm workload on 12 connections",
  metrics: Object.fromEntries(allWorkloads.map((name) => [name, lower(`${name}, MB`)])),
  isLong: true,
  async setUp({ durationMs }) {
    const measure = async () => {
      const sample: Sample = {};
      for (const name of allWorkloads) {
        const { source, load } = workloadOf(name);
        const server = await (await tfaas.install(source)).start();
        const drive = () => driveWithHttps(server, { ...load, durationMs });
        await drive();
        sample[name] = (await touchedBytes([server.enclavePid], drive)) / 1e6;
        await server.stop();
      }
      return sample;
    };
    return [{ name: "tfaas", isPeer: false, measure }];
  },
};
