import type { Command } from "commander";
import { stopHost } from "../../sdk/host/stop.js";
import { dataDirCommand, type DataDirOptions } from "../local-host.js";
import { printResult, whileWaiting } from "../output.js";
import { examples } from "../usage.js";

export function addHostStop(host: Command): void {
  dataDirCommand(host, "stop")
    .description("let calls in flight finish, and stop the host; its functions stay deployed")
    .addHelpText("after", examples("tfaas host stop"))
    .action(stop);
}

async function stop({ dataDir }: DataDirOptions, command: Command): Promise<void> {
  const stopped = await whileWaiting("Waiting for calls in flight", () => stopHost(dataDir));
  printResult(command, { stopped }, stopped ? `Stopped the host in ${dataDir}` : `No host was running in ${dataDir}`);
}
