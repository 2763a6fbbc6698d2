// The scenarios that measure what one more function costs.
import { inRepo } from "../../scripts/lib/paths.js";
import { callEach } from "../load/https.js";
import type { Load } from "../load/load.js";
import { liveThreadsCpuNs, pssBytes, touchedBytes } from "../measure/usage.js";
import { VARIANT, type Installation, type Runtime, type Source } from "../servers/server.js";
import { tfaas } from "../servers/tfaas.js";
import { workerd } from "../servers/workerd.js";
import { signedEcho, signedEchoLoad } from "./echo.js";
import type { Contender, Scenario } from "./scenario.js";

const metrics = {
  coldStartMs: { label: "cold start, ms", better: "lower" },
  coldStartCpuMs: { label: "its server CPU, ms", better: "lower" },
  answerMs: { label: "loading and the first answer, ms", better: "lower" },
  memoryMb: { label: "memory (PSS), MB", better: "lower" },
  touchedPages: { label: "4 KiB pages that a warm call touches", better: "lower" },
} as const;

type Metric = keyof typeof metrics;
type Calls = Pick<Load, "input" | "output">;

// Two, so that the baseline already holds whatever routes between functions.
const baselineFunctions = 2;

export const loading: Scenario<Metric> = {
  description: "each further small function. A cold start is to the answer, and for workerd only its loading",
  metrics,
  setUp: async ({ functions }) => [
    await contender(tfaas, signedEcho, signedEchoLoad, functions),
    await contender(workerd, signedEcho, signedEchoLoad, functions),
  ],
};

export const packages: Scenario<Metric> = {
  description: "the same for an app of Hono, markdown-it and acorn, which has run before on an earlier start",
  metrics,
  async setUp({ functions }) {
    const source = { file: inRepo("bench/fixtures/packages.ts"), isApp: true };
    const input = { text: "# Title\n\nSome *text*.", code: "let total = 1; total++;" };
    const output = (index: number) => ({
      html: "<h1>Title</h1>\n<p>Some <em>text</em>.</p>\n",
      statements: ["VariableDeclaration", "ExpressionStatement"],
      by: String(index),
    });
    const count = Math.ceil(functions / 20);
    const ours = await contender(tfaas, source, { input, output }, count);
    await ours.measure();
    return [ours, await contender(workerd, source, { input, output }, count)];
  },
};

/** Each API is loaded when a function first uses it, so only the functions that use it pay. */
export const apis: Scenario<Metric> = {
  description: "each further tfaas function, by the APIs that it uses",
  metrics,
  async setUp({ functions }) {
    const contenders = [];
    for (const [name, use] of Object.entries(apiUses)) {
      const source = `(input) => { ${use} return "${VARIANT}"; }`;
      const calls = { input: {}, output: String };
      const measured = await contender(tfaas, source, calls, Math.ceil(functions / 20));
      contenders.push({ ...measured, name, isPeer: name === "none" });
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

/** Runs a server with few functions and with many, and divides the difference by the number added. */
async function contender(runtime: Runtime, source: Source, calls: Calls, added: number): Promise<Contender<Metric>> {
  const few = await runtime.install(source, baselineFunctions);
  const many = await runtime.install(source, baselineFunctions + added);
  const measure = async () => {
    const [before, after] = [await loadAll(runtime, few, calls), await loadAll(runtime, many, calls)];
    const each = (key: keyof typeof after) => (after[key] - before[key]) / added;
    return {
      coldStartMs: each("wallMs"),
      coldStartCpuMs: each("cpuNs") / 1e6,
      answerMs: each("answerMs"),
      memoryMb: each("bytes") / 1e6,
      touchedPages: each("touched") / 4096,
    };
  };
  return { name: runtime.name, isPeer: runtime !== tfaas, measure };
}

async function loadAll({ loadsAtStart }: Runtime, installation: Installation, calls: Calls) {
  const startMs = performance.now();
  const server = await installation.start();
  const start = { wallMs: performance.now() - startMs, cpuNs: liveThreadsCpuNs(server.pids) };
  const { seconds } = await callEach(server, calls);
  const firstCalls = { wallMs: seconds * 1000, cpuNs: liveThreadsCpuNs(server.pids) - start.cpuNs };
  const bytes = pssBytes(server.pids);
  await callEach(server, calls);
  const touched = await touchedBytes(server.pids, () => callEach(server, calls));
  await server.stop();
  const answerMs = (loadsAtStart ? start.wallMs : 0) + firstCalls.wallMs;
  return { ...(loadsAtStart ? start : firstCalls), answerMs, bytes, touched };
}
