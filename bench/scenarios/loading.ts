import { HttpsCaller } from "../load/https-caller.js";
import { cpuSeconds, pssBytes } from "../measure/usage.js";
import { nodeHttps } from "../servers/node-https.js";
import type { Installation, Runtime } from "../servers/server.js";
import { tfaas } from "../servers/tfaas.js";
import { workerd } from "../servers/workerd.js";
import type { Contender, Scenario } from "./scenario.js";

const metrics = {
  coldStartMs: { label: "cold start to the first answer, ms", better: "lower" },
  coldStartCpuMs: { label: "server CPU per cold start, ms", better: "lower" },
  memoryMb: { label: "memory per function (PSS), MB", better: "lower" },
} as const;

// Two, so that the baseline already holds whatever routes between functions.
const baselineFunctions = 2;
const mostNodeProcesses = 8;

/**
 * workerd loads its functions as it starts, and tfaas on first call. To treat both alike, this starts a server and
 * calls each function once, with few functions and with many, and divides the difference by the number added.
 */
export const loading: Scenario<keyof typeof metrics> = {
  description: "the cost of each further small function; Node needs a process for each",
  metrics,
  setUp: async ({ functions }) => [
    await contender(tfaas, functions),
    await contender(workerd, functions),
    await contender(nodeHttps, Math.min(functions, mostNodeProcesses)),
  ],
};

/** Each API is loaded when a function first uses it, so only the functions that use it pay. */
export const apis: Scenario<keyof typeof metrics> = {
  description: "the cost of each further tfaas function, by the APIs that it uses",
  metrics,
  async setUp({ functions }) {
    const contenders = [];
    for (const [name, use] of Object.entries(apiUses)) {
      contenders.push({ ...(await contender(tfaas, Math.ceil(functions / 3), use)), name, isPeer: name === "none" });
    }
    return contenders;
  },
};

const apiUses = {
  none: "",
  Response: `Response.json(input);`,
  many: `new Response(new ReadableStream()); new URL("https://a.example"); new TextDecoder(); new AbortController();
    Buffer.from("a"); structuredClone(input); crypto.subtle.digest("SHA-256", new Uint8Array());`,
};

async function contender(runtime: Runtime, added: number, use = ""): Promise<Contender<keyof typeof metrics>> {
  const few = await runtime.install(distinctFunctions(baselineFunctions, use));
  const many = await runtime.install(distinctFunctions(baselineFunctions + added, use));
  const measure = async () => {
    const before = await startAndCallAll(few);
    const after = await startAndCallAll(many);
    return {
      coldStartMs: (after.wallMs - before.wallMs) / added,
      coldStartCpuMs: (after.cpuMs - before.cpuMs) / added,
      memoryMb: (after.bytes - before.bytes) / added / 1e6,
    };
  };
  return { name: runtime.name, isPeer: runtime !== tfaas, measure };
}

// Each has code of its own, so that no server can share one between them.
export function distinctFunctions(count: number, use: string): string[] {
  return Array.from({ length: count }, (_, index) => `(input) => { ${use} return { sum: input.term + ${index} }; }`);
}

async function startAndCallAll(installation: Installation) {
  const startMs = performance.now();
  const server = await installation.start();
  const caller = new HttpsCaller(server.ca);
  for (const [index, url] of server.urls.entries()) await caller.expect(url, { term: 1 }, { sum: 1 + index });
  const wallMs = performance.now() - startMs;
  const cost = { wallMs, cpuMs: cpuSeconds(server.pids) * 1000, bytes: pssBytes(server.pids) };
  caller.close();
  await server.stop();
  return cost;
}
