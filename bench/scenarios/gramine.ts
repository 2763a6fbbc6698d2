import { reasonOf } from "../../sdk/errors.js";
import { findGramine } from "../../sdk/host/gramine.js";
import { callEach, driveWithHttps } from "../load/https.js";
import { pssBytes } from "../measure/usage.js";
import type { Options } from "../options.js";
import { tfaasIn } from "../servers/tfaas.js";
import { signedEcho, signedEchoLoad, warmUpCalls, withCpu } from "./echo.js";
import type { Contender, Scenario } from "./scenario.js";

const metrics = {
  requests: { label: "echoes per second of server CPU", better: "higher" },
  coldStartMs: { label: "cold start, ms", better: "lower" },
  memoryMb: { label: "memory per function (PSS), MB", better: "lower" },
  hostStartS: { label: "starting the host, s", better: "lower" },
} as const;

/** The host's start is timed apart: under Gramine its noise would drown the cost of a function. */
export const gramine: Scenario<keyof typeof metrics> = {
  description: "gramine mode, with emulated mode as its peer",
  metrics,
  async setUp(options) {
    try {
      findGramine("gramine");
    } catch (error) {
      console.error(`*** SKIPPED: gramine mode is not measured. ${reasonOf(error)} ***`);
      return [];
    }
    return [await contender("gramine", options), await contender("emulated", options)];
  },
};

async function contender(mode: "emulated" | "gramine", options: Options): Promise<Contender<keyof typeof metrics>> {
  const count = Math.ceil(options.functions / 10);
  const installation = await tfaasIn(mode).install(signedEcho, count + 1);
  const measure = async () => {
    const startMs = performance.now();
    const server = await installation.start();
    const hostStartS = (performance.now() - startMs) / 1000;
    const first = { urls: server.urls.slice(0, 1) };
    await driveWithHttps(first, { ...signedEchoLoad, durationMs: Infinity, calls: warmUpCalls });
    const load = { ...signedEchoLoad, durationMs: options.durationMs };
    const requests = (await withCpu(server, () => driveWithHttps(first, load))).perCpuSecond;
    const bytesBefore = pssBytes(server.pids);
    const coldStartMs = ((await callEach(server, signedEchoLoad)).seconds * 1000) / count;
    const memoryMb = (pssBytes(server.pids) - bytesBefore) / count / 1e6;
    await server.stop();
    return { requests, coldStartMs, memoryMb, hostStartS };
  };
  return { name: mode, isPeer: mode === "emulated", measure };
}
