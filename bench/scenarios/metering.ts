// Metering cannot be switched off, and costs less than two runs differ by. So its two parts are timed by themselves.
import { setTimeout as sleep } from "node:timers/promises";
import { driveWithHttps } from "../load/https.js";
import { runNative } from "../load/native.js";
import { driveWithSdk } from "../load/sdk.js";
import { cpuSeconds, liveThreadsCpuNs } from "../measure/usage.js";
import { tfaas } from "../servers/tfaas.js";
import { echo, echoInput } from "./echo.js";
import type { Scenario } from "./scenario.js";

const metrics = { cpuNs: { label: "server CPU for each call, ns", better: "lower" } } as const;
// As UsageReporter::kInterval.
const reportIntervalMs = 2000;

export const metering: Scenario<keyof typeof metrics> = {
  description:
    "the JSON echo on 64 HTTPS/1.1 connections, and the part of it that is its bill and its share of a report",
  metrics,
  async setUp({ durationMs }) {
    const server = await (await tfaas.install(echo)).start();
    const load = { input: echoInput, output: echoInput, concurrency: 64, durationMs };
    let callsPerReport = 0;
    const measureEcho = async () => {
      const before = cpuSeconds(server.pids);
      const { latenciesUs, seconds } = await driveWithHttps(server, load);
      callsPerReport = ((latenciesUs.length / seconds) * reportIntervalMs) / 1000;
      return { cpuNs: ((cpuSeconds(server.pids) - before) * 1e9) / latenciesUs.length };
    };
    const measureMetering = async () => {
      // All that the server does after its last call is to write one report.
      await driveWithSdk(server, { ...load, concurrency: 1, durationMs: 1 });
      const before = liveThreadsCpuNs(server.pids);
      await sleep(reportIntervalMs + 200);
      const reportNs = liveThreadsCpuNs(server.pids) - before;
      const billNs = Number(await runNative("tfaas-meter-bench"));
      return { cpuNs: billNs + reportNs / callsPerReport };
    };
    await measureEcho();
    return [
      { name: "whole call", isPeer: true, measure: measureEcho, tearDown: server.stop },
      { name: "metering", isPeer: false, measure: measureMetering },
    ];
  },
};
