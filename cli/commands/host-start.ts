import { isIP } from "node:net";
import type { Command } from "commander";
import { formatAddress, isLoopback, parseAddress, type Address } from "../../sdk/channel/address.js";
import { TfaasError } from "../../sdk/errors.js";
import { joinRealm } from "../../sdk/host/join.js";
import type { HostProcess } from "../../sdk/host/launch.js";
import { parseListenAddress } from "../../sdk/host/listen.js";
import type { ModeOptions } from "../../sdk/host/mode.js";
import { serveOpenWhisk } from "../../sdk/host/openwhisk.js";
import { isLeftBehind, rejoinRealm } from "../../sdk/host/rejoin.js";
import { startHost } from "../../sdk/host/start.js";
import type { HostStatus } from "../../sdk/host/status.js";
import { isOnSharedStore, remembersStore, type StoreOptions } from "../../sdk/host/store.js";
import {
  dataDirCommand,
  engineOption,
  memoryOption,
  modeOption,
  pccsOption,
  printStatus,
  tlsNameOption,
  type DataDirOptions,
} from "../local-host.js";
import { note, whileWaiting } from "../output.js";
import { addTermsOptions, termsOf, type TermsOptions } from "../realm-terms.js";
import { storeOption } from "../store-option.js";
import { checkUsage, collect, examples, UsageError } from "../usage.js";

interface StartOptions extends DataDirOptions, ModeOptions, StoreOptions, TermsOptions {
  join?: Address;
  foreground?: boolean;
  listen?: Address;
  metrics?: Address;
  openwhisk?: Address;
  tlsName?: string[];
  allowEgress?: string[];
  pccs?: string;
}

export function addHostStart(host: Command): void {
  const command = dataDirCommand(host, "start")
    .description("start a host, unless one is running in the data folder")
    .option("--foreground", "stay attached, and log to stderr")
    .option("--listen <address:port>", "where to listen (default: a free port on 127.0.0.1)", parseListen)
    .addOption(modeOption("default: the data folder's; required to listen beyond loopback"))
    .addOption(engineOption("default: the data folder's, or else v8"))
    .addOption(memoryOption("the enclave's budget (default: half of the memory; under Gramine, the enclave's size)"))
    .option("--metrics <address:port>", "where to serve /healthz, /readyz and /metrics", parseListen)
    .addOption(storeOption("where the records are, which the data folder remembers"))
    .option("--openwhisk <address:port>", "with --foreground: where to serve /init and /run to OpenWhisk", parseListen)
    .addOption(tlsNameOption())
    .option("--allow-egress <cidr>", "a private range that functions may reach; may be repeated", collectRange)
    .addOption(pccsOption("default: Intel's service, on hardware"))
    .option("--join <host>", "first get that host's realm, into an empty data folder", parsePeer);
  addTermsOptions(command, "with --join: ")
    .addHelpText("after", examples("tfaas host start", "tfaas host start --foreground --listen 127.0.0.1:8443"))
    .action(start);
}

async function start(options: StartOptions, command: Command): Promise<void> {
  const { listen, foreground, tlsName: tlsNames } = options;
  if (options.openwhisk && !foreground) {
    throw new UsageError("OpenWhisk reads this command's output, so --openwhisk needs --foreground. Add it.");
  }
  const exposed = [listen, options.openwhisk].find((address) => address && !isLoopback(address.hostname));
  if (exposed && options.mode === undefined) {
    throw new UsageError(
      `Other machines can reach ${formatAddress(exposed)}, so the mode must be explicit. Add --mode sgx, or ` +
        `--mode emulated if you accept that this machine's operator can read everything.`,
    );
  }
  await joinIfAsked(options);
  const begin = () => startHost({ ...options, tlsNames, attached: foreground });
  // In the foreground, the host's log has the terminal.
  const launch = () => (foreground ? begin() : whileWaiting("Starting the host", begin));
  const { status, launched } = await launch().catch((error: unknown) => rejoinIfAsked(options, error).then(launch));
  if (!launched) checkRunningHost(status, options);
  note(`host ${status.address} (${status.mode}) ${launched ? "started" : "was running already"}`);
  const action = launched && options.openwhisk && (await startAction(options.openwhisk, status, launched));
  const serving = launched && foreground ? serveUntilStopped(launched) : undefined;
  printStatus(command, status);
  await serving?.finally(action?.close);
}

async function joinIfAsked(options: StartOptions): Promise<void> {
  const { join, dataDir, mode, engine, memoryMb, pccs, store } = options;
  const terms = termsOf(options);
  if (join === undefined) {
    if (!terms.council && !terms.tenant) return;
    throw new UsageError(
      `--council and --tenant say what to expect of --join. To make a realm, use "tfaas host init".`,
    );
  }
  const isNew = await whileWaiting("Joining the realm", () =>
    joinRealm(join, { dataDir, mode, engine, memoryMb, pccs, store, ...terms }),
  );
  if (!isNew) return note(`${dataDir} has joined already`);
  note(isOnSharedStore(dataDir) ? "joined" : `joined, with an empty store that "tfaas host restore" can fill`);
}

async function rejoinIfAsked(options: StartOptions, failure: unknown): Promise<void> {
  const { join, dataDir, mode, memoryMb, pccs, store } = options;
  if (join === undefined || !isLeftBehind(failure)) throw failure;
  await whileWaiting("Joining the upgraded realm", () =>
    rejoinRealm(join, { dataDir, mode, memoryMb, pccs, store, ...termsOf(options) }),
  );
  note("joined again, after an upgrade");
}

async function startAction(listen: Address, status: HostStatus, { child }: HostProcess) {
  const action = await serveOpenWhisk(listen, parseAddress(status.address)).catch((error: unknown) => {
    child.kill();
    throw error;
  });
  note(`serving OpenWhisk on ${action.address}`);
  return action;
}

async function serveUntilStopped({ child, ended }: HostProcess): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGTERM"));
  const failure = await ended;
  if (failure === undefined) return;
  throw new TfaasError("UNAVAILABLE", `The host ended (${failure}). Its log is above.`);
}

/** A host that is already there must not pass for one with the options just given. */
function checkRunningHost({ address, metrics, mode, engine }: HostStatus, options: StartOptions): void {
  const { dataDir, foreground, memoryMb, tlsName, allowEgress } = options;
  const isInPlace = isBound(options.listen, address) && isBound(options.metrics, metrics);
  const isAlike =
    (options.mode ?? mode) === mode &&
    (options.engine ?? engine) === engine &&
    (!options.store || remembersStore(dataDir, options.store));
  if (isInPlace && isAlike && !foreground && !memoryMb && !tlsName && !allowEgress && !options.pccs) return;
  const message = `A host is already running in ${dataDir}, on ${address}. Stop it first, with "tfaas host stop".`;
  throw new TfaasError("UNAVAILABLE", message);
}

function isBound(wanted: Address | undefined, actual: string | undefined): boolean {
  if (!wanted || !actual) return !wanted;
  const { hostname, port } = parseListenAddress(actual);
  return wanted.hostname === hostname && (wanted.port === 0 || wanted.port === port);
}

function parsePeer(text: string): Address {
  return checkUsage(() => parseAddress(text));
}

function parseListen(text: string): Address {
  return checkUsage(() => parseListenAddress(text));
}

function collectRange(cidr: string, earlier?: string[]): string[] {
  const [, address = "", bits = "0"] = /^([^/%]+)(?:\/(\d+))?$/.exec(cidr) ?? [];
  const version = isIP(address);
  if (version !== 0 && Number(bits) <= (version === 4 ? 32 : 128)) return collect(cidr, earlier);
  throw new UsageError(`--allow-egress takes a range such as 10.0.0.0/8 or fd00::/8, not ${JSON.stringify(cidr)}.`);
}
