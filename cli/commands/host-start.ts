import type { Command } from "commander";
import { formatAddress, isLoopback, type Address } from "../../sdk/channel/address.js";
import { TfaasError } from "../../sdk/errors.js";
import type { HostProcess } from "../../sdk/host/launch.js";
import { parseListenAddress } from "../../sdk/host/listen.js";
import { startHost } from "../../sdk/host/start.js";
import type { HostStatus } from "../../sdk/host/status.js";
import { dataDirCommand, printStatus, type DataDirOptions } from "../local-host.js";
import { note } from "../output.js";
import { checkUsage, examples, UsageError } from "../usage.js";

interface StartOptions extends DataDirOptions {
  foreground?: boolean;
  listen?: Address;
  mode?: "emulated";
  tlsName?: string[];
  allowEgress?: string[];
}

export function addHostStart(host: Command): void {
  dataDirCommand(host, "start")
    .description("start a host, unless one is running in the data folder")
    .option("--foreground", "stay attached, and log to stderr")
    .option("--listen <address:port>", "where to listen (default: a free port on 127.0.0.1)", parseListen)
    .option("--mode <mode>", '"emulated"; required to listen beyond loopback', parseMode)
    .option("--tls-name <name>", "a further name for a new realm's certificate; may be repeated", collect)
    .option("--allow-egress <cidr>", "a private range that functions may reach; may be repeated", collect)
    .addHelpText("after", examples("tfaas host start", "tfaas host start --foreground --listen 127.0.0.1:8443"))
    .action(start);
}

async function start(options: StartOptions, command: Command): Promise<void> {
  const { dataDir, listen, foreground, tlsName: tlsNames, allowEgress } = options;
  if (listen && !isLoopback(listen.hostname) && options.mode === undefined) {
    throw new UsageError(
      `Other machines can reach ${formatAddress(listen)}, so the mode must be explicit. Add --mode emulated ` +
        `if you accept that this machine's operator can read everything.`,
    );
  }
  const { status, launched } = await startHost({ dataDir, listen, tlsNames, allowEgress, attached: foreground });
  if (!launched) checkRunningHost(status, options);
  note(`host ${status.address} (${status.mode}) ${launched ? "started" : "was running already"}`);
  const serving = launched && foreground ? serveUntilStopped(launched) : undefined;
  printStatus(command, status);
  await serving;
}

async function serveUntilStopped({ child, ended }: HostProcess): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGTERM"));
  const failure = await ended;
  // Ctrl-C reaches the host directly too, so our signal may be what ends a host that was already stopping.
  if (failure === undefined || child.killed) return;
  throw new TfaasError("UNAVAILABLE", `The host ended (${failure}). Its log is above.`);
}

/** A host that is already there must not pass for one with the options just given. */
function checkRunningHost({ address }: HostStatus, options: StartOptions): void {
  const { dataDir, listen, foreground, tlsName, allowEgress } = options;
  const bound = parseListenAddress(address);
  const isElsewhere =
    listen && (listen.hostname !== bound.hostname || (listen.port !== 0 && listen.port !== bound.port));
  if (!isElsewhere && !foreground && !tlsName && !allowEgress) return;
  const message = `A host is already running in ${dataDir}, on ${address}. Stop it first, with "tfaas host stop".`;
  throw new TfaasError("UNAVAILABLE", message);
}

function parseListen(text: string): Address {
  return checkUsage(() => parseListenAddress(text));
}

function parseMode(mode: string): "emulated" {
  if (mode === "emulated") return mode;
  throw new UsageError(`This version of tfaas has no mode "${mode}". Its only mode is "emulated", which needs no SGX.`);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
