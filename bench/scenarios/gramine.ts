import { reasonOf } from "../../sdk/errors.js";
import { findGramine } from "../../sdk/host/gramine.js";
import { HttpsCaller } from "../load/https-caller.js";
import { cpuSeconds, pssBytes } from "../measure/usage.js";
import { tfaasIn } from "../servers/tfaas.js";
import { distinctFunctions } from "./loading.js";
import type { Contender, Scenario } from "./scenario.js";

const metrics = {
  coldStartMs: { label: "cold start to the first answer, ms", better: "lower" },
  coldStartCpuMs: { label: "server CPU per cold start, ms", better: "lower" },
  warmCallMs: { label: "a call to a loaded function, ms", better: "lower" },
  memoryMb: { label: "memory per function (PSS), MB", better: "lower" },
  hostStartS: { label: "starting the host, s", better: "lower" },
} as const;

/** The host's start is timed apart: under Gramine its noise would drown the cost of a function. */
export const gramine: Scenario<keyof typeof metrics> = {
  description: "gramine mode, with emulated mode as its peer",
  metrics,
  async setUp({ functions }) {
    try {
      findGramine("gramine");
    } catch (error) {
      console.error(`*** SKIPPED: gramine mode is not measured. ${reasonOf(error)} ***`);
      return [await contender("emulated", functions)];
    }
    return [await contender("gramine", functions), await contender("emulated", functions)];
  },
};

async function contender(mode: "emulated" | "gramine", count: number): Promise<Contender<keyof typeof metrics>> {
  const installation = await tfaasIn(mode).install(distinctFunctions(count + 1, ""));
  const measure = async () => {
    const startMs = performance.now();
    const { ca, urls, pids, stop } = await installation.start();
    const hostStartS = (performance.now() - startMs) / 1000;
    const caller = new HttpsCaller(ca);
    const callEach = async (from: number, to: number) => {
      const before = { ms: performance.now(), cpu: cpuSeconds(pids) };
      for (const [index, url] of urls.slice(from, to).entries()) {
        await caller.expect(url, { term: 1 }, { sum: 1 + from + index });
      }
      return { ms: (performance.now() - before.ms) / count, cpuMs: ((cpuSeconds(pids) - before.cpu) * 1000) / count };
    };
    // The first pays for the connection.
    await callEach(0, 1);
    const bytesBefore = pssBytes(pids);
    const cold = await callEach(1, urls.length);
    const memoryMb = (pssBytes(pids) - bytesBefore) / count / 1e6;
    const warm = await callEach(1, urls.length);
    caller.close();
    await stop();
    return { coldStartMs: cold.ms, coldStartCpuMs: cold.cpuMs, warmCallMs: warm.ms, memoryMb, hostStartS };
  };
  return { name: mode, isPeer: mode === "emulated", measure };
}
