import type { Command } from "commander";
import { startHost } from "../sdk/host/start.js";
import { hostStatus } from "../sdk/host/status.js";
import { loadProviderKey } from "../sdk/home/key-file.js";
import { connect, type Client, type TcbStatus } from "../sdk/index.js";
import { parseFunctionId, parseMeasurement } from "../sdk/protocol/names.js";
import { findTarget } from "../sdk/target.js";
import { acceptTcbOption } from "./accept-tcb.js";
import { note } from "./output.js";
import { checkUsage } from "./usage.js";

export interface ConnectionOptions {
  host?: string;
  measurement?: string[];
  acceptTcb?: TcbStatus[];
  insecureEmulated?: boolean;
}

/** Adds a command that talks to a host. */
export function connectedCommand(program: Command, name: string): Command {
  return (
    program
      .command(name)
      .optionsGroup("Host options:")
      .option("--host <host>", 'name[:port], an https:// URL, or "local" (default: TFAAS_HOST, or the local host)')
      .option("--measurement <hex>", "accept only this runtime; may be repeated", collectMeasurements)
      .addOption(acceptTcbOption())
      .option("--insecure-emulated", "accept an emulated host that you did not start")
      .optionsGroup("Options:")
      // Before anything slow is built or read.
      .hook("preAction", (command) => void checkUsage(() => findTarget(command.opts<ConnectionOptions>().host)))
  );
}

/** Parses an argument that names a function. */
export function functionArgument(nameOrId: string): string {
  checkUsage(() => parseFunctionId(nameOrId, ""));
  return nameOrId;
}

/** Runs `work` with an attested client, and starts the local host first if that is the one meant. */
export async function withClient<T>(options: ConnectionOptions, work: (client: Client) => Promise<T>): Promise<T> {
  const { host, measurement: measurements, acceptTcb, insecureEmulated } = options;
  const target = findTarget(host);
  if ("dataDir" in target) await startLocalHost(target.dataDir);
  const client = await connect({ host, measurements, acceptTcb, insecureEmulated });
  note(`host ${client.host} (${"dataDir" in target ? "local, " : ""}${client.attestation.mode})`);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

async function startLocalHost(dataDir: string): Promise<void> {
  // A bad key should fail the command before it leaves a host running.
  if (hostStatus(dataDir) === undefined) await loadProviderKey();
  const { launched } = await startHost({ dataDir });
  if (launched) note(`Started the local host in ${dataDir}. "tfaas host stop" stops it.`);
}

function collectMeasurements(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(",").map((hex) => checkUsage(() => parseMeasurement(hex.trim())))];
}
