// Metering cannot be switched off, and costs less than two runs differ by. So its two parts are timed by themselves.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { capture } from "../../scripts/lib/processes.js";
import { buildTargets, nativeBuildFolder, nativeProject } from "../../scripts/native/cmake.js";
import { setUpToolchain } from "../../scripts/native/toolchain.js";
import { h2loadDriver } from "../load/h2load.js";
import { driveWithSdk } from "../load/sdk.js";
import { cpuSeconds, liveThreadsCpuNs } from "../measure/usage.js";
import { tfaas } from "../servers/tfaas.js";
import { echo, echoInput } from "./echo.js";
import type { Scenario } from "./scenario.js";

const metrics = { cpuNs: { label: "server CPU for each call, ns", better: "lower" } } as const;
const program = "tfaas-meter-bench";
// As UsageReporter::kInterval.
const reportIntervalMs = 2000;

export const metering: Scenario<keyof typeof metrics> = {
  description:
    "the JSON echo on 64 HTTPS/1.1 connections, and the part of it that is its bill and its share of a report",
  metrics,
  async setUp({ durationMs }) {
    const toolchain = await setUpToolchain();
    await buildTargets(toolchain, nativeProject(toolchain), [program]);
    const server = await (await tfaas.install([echo])).start();
    const load = { input: echoInput, output: echoInput, concurrency: 64, durationMs };
    const drive = h2loadDriver(server, load);
    let callsPerReport = 0;
    const measureEcho = async () => {
      const before = cpuSeconds(server.pids);
      const { latenciesUs, seconds } = await drive();
      callsPerReport = ((latenciesUs.length / seconds) * reportIntervalMs) / 1000;
      return { cpuNs: ((cpuSeconds(server.pids) - before) * 1e9) / latenciesUs.length };
    };
    const measureMetering = async () => {
      // All that the server does after its last call is to write one report.
      await driveWithSdk(server, { ...load, concurrency: 1, durationMs: 1 });
      const before = liveThreadsCpuNs(server.pids);
      await sleep(reportIntervalMs + 200);
      const reportNs = liveThreadsCpuNs(server.pids) - before;
      const billNs = Number(await capture(join(nativeBuildFolder, "bin", program), [], { env: toolchain.env }));
      return { cpuNs: billNs + reportNs / callsPerReport };
    };
    await measureEcho();
    return [
      { name: "whole call", isPeer: true, measure: measureEcho, tearDown: server.stop },
      { name: "metering", isPeer: false, measure: measureMetering },
    ];
  },
};
