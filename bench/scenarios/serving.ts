// The scenarios that put warm servers under a load, and count what they do in a second of their CPU.
import { inRepo } from "../../scripts/lib/paths.js";
import { driveWithHttps } from "../load/https.js";
import type { Load } from "../load/load.js";
import type { Options } from "../options.js";
import { nodeHttps } from "../servers/node-https.js";
import type { Runtime, Source } from "../servers/server.js";
import { tfaas } from "../servers/tfaas.js";
import { workerd } from "../servers/workerd.js";
import { echo, echoInput, echoLoad, signedEcho, signedEchoLoad, warmUpCalls, withCpu } from "./echo.js";
import type { Contender, Scenario } from "./scenario.js";
import { workloadNames, workloadOf } from "./workloads.js";

interface Work {
  source: Source;
  load: Omit<Load, "durationMs">;
  count?: number;
  /** The same for each server, so that a quicker one's code is no better optimised. */
  warmUpCalls: number;
}

/** `labels` names the metrics, and `workOf` gives the work behind each. */
function serving<Key extends string>(
  description: string,
  peer: Runtime,
  labels: Record<Key, string>,
  workOf: (key: Key, options: Options) => Work,
): Scenario[] {
  return (Object.keys(labels) as Key[]).map((key) => ({
    description,
    metrics: { [key]: { label: labels[key], better: "higher" } },
    async setUp(options) {
      const contender = async (runtime: Runtime): Promise<Contender> => {
        const { source, count, load, warmUpCalls: calls } = workOf(key, options);
        const server = await (await runtime.install(source, count)).start();
        await driveWithHttps(server, { ...load, durationMs: 20 * options.durationMs, calls });
        const drive = () => driveWithHttps(server, { ...load, durationMs: options.durationMs });
        const measure = async () => ({ [key]: (await withCpu(server, drive)).perCpuSecond });
        return { name: runtime.name, isPeer: runtime === peer, measure, tearDown: server.stop };
      };
      // The peer first, as tfaas lets idle instances go.
      const theirs = await contender(peer);
      return [await contender(tfaas), theirs];
    },
  }));
}

const app = (name: string) => ({ file: inRepo("bench/fixtures", `${name}.ts`), isApp: true });
const requests = { requests: "requests per second of server CPU" };

export const hono = serving("the JSON echo as a Hono app, on 64 connections", workerd, requests, () => ({
  source: app("hono-echo"),
  load: echoLoad,
  warmUpCalls,
}));

export const spread = serving(
  "the JSON echo on 64 connections, to each of many functions in turn; workerd needs a worker to route them",
  workerd,
  requests,
  (_, { functions }) => ({ source: signedEcho, count: functions, load: signedEchoLoad, warmUpCalls: 30 * functions }),
);

export const connections = serving(
  "a full TLS handshake and one JSON echo, 16 at a time",
  workerd,
  { connections: "connections per second of server CPU" },
  () => ({ source: echo, load: { ...echoLoad, concurrency: 16, reconnects: true }, warmUpCalls: 2000 }),
);

const bodyBytes = 2 ** 20;

export const bodies = serving(
  "echoes of 1 MiB on 4 connections, in MiB each way",
  workerd,
  {
    json: "JSON records, MiB per second of server CPU",
    whole: "bytes read whole, MiB per second of server CPU",
    streamed: "bytes streamed back, MiB per second of server CPU",
  },
  (key) => {
    const recordCount = Math.round(bodyBytes / (JSON.stringify(echoInput).length + 1));
    const input =
      key === "json"
        ? Array.from({ length: recordCount }, (_, index) => ({ ...echoInput, id: echoInput.id + index }))
        : Uint8Array.from({ length: bodyBytes }, (_, index) => index % 251);
    const source = { json: echo, whole: app("read-bytes"), streamed: app("stream-bytes") }[key];
    return { source, load: { input, output: input, concurrency: 4 }, warmUpCalls: 100 };
  },
);

export const workloads = serving(
  "the workloads of Trust More, Serverless, on 12 connections",
  nodeHttps,
  Object.fromEntries(workloadNames.map((name) => [name, `${name}, requests per second of server CPU`])),
  (name) => ({ ...workloadOf(name), warmUpCalls: 4000 }),
);
