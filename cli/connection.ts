import { Option, type Command } from "commander";
import { isValidName } from "../bundler/entry/name.js";
import type { PastTrust } from "../sdk/attestation/past-evidence.js";
import { parseNamedCouncil } from "../sdk/attestation/trust-options.js";
import { openSession, type Acceptance, type Session } from "../sdk/connect.js";
import { tokenFromEnvironment } from "../sdk/credentials.js";
import { startHost } from "../sdk/host/start.js";
import { hostStatus } from "../sdk/host/status.js";
import { loadProviderKey } from "../sdk/home/key-file.js";
import type { Client, NamedCouncil, TcbStatus } from "../sdk/index.js";
import { findPastTrust } from "../sdk/past-trust.js";
import { parseFunctionId, parseMeasurement } from "../sdk/protocol/names.js";
import { parseToken } from "../sdk/protocol/token.js";
import { findTarget, namedHost, NoDefaultHost, type Target } from "../sdk/target.js";
import { acceptTcbOption } from "./accept-tcb.js";
import { note, whileWaiting } from "./output.js";
import { styled } from "./style.js";
import { withNearestName } from "./suggestions.js";
import { checkUsage, collectList, UsageError, wholeNumber } from "./usage.js";

export interface ConnectionOptions {
  host?: string;
  measurement?: string[];
  council?: string[];
  threshold?: number;
  acceptTcb?: TcbStatus[];
  insecureEmulated?: boolean;
  token?: string;
}

/** Adds a command that talks to a host. */
export function connectedCommand(program: Command, name: string): Command {
  const host = 'name[:port], an https:// URL, several with commas, or "local" (default: TFAAS_HOST, or the local host)';
  return addTrustOptions(program.command(name), "Host options:", host).hook("preAction", (command) => {
    targetOf(command.opts());
  });
}

/** Adds a command that checks what a host signed earlier. `pastTrustOf` reads its options. */
export function offlineCommand(program: Command, name: string): Command {
  const host =
    "the host whose pins in tfaas.lock apply; it is not contacted (default: TFAAS_HOST, or any that is pinned)";
  return addTrustOptions(program.command(name), "Trust options:", host);
}

/** For `verifyPastEvidence`. */
export function pastTrustOf(options: ConnectionOptions): PastTrust {
  checkUsage(() => namedHost(options.host));
  return findPastTrust({ host: options.host, ...trustOf(options) });
}

export function addTrustOptions(command: Command, heading: string, hostHelp: string): Command {
  return (
    command
      .optionsGroup(heading)
      .option("--host <host>", hostHelp)
      .option(
        "--measurement <hex>",
        "accept this runtime, in place of the shipped ones; may be repeated",
        collectMeasurements,
      )
      .option("--council <key,...>", "accept a realm whose council has these public keys", collectList)
      .option("--threshold <count>", "and only if that many of them must approve", wholeNumber("--threshold", 1))
      .addOption(acceptTcbOption())
      .option("--insecure-emulated", "accept an emulated host that you did not start")
      .optionsGroup("Options:")
      // Before anything slow is built or read.
      .hook("preAction", () => {
        councilOf(command.opts());
      })
  );
}

/** Adds a command that a token will do for. All others use the key, whatever `TFAAS_TOKEN` holds. */
export function callerCommand(program: Command, name: string): Command {
  const option = new Option("--token <token>", "a token or a JWT, in place of your key (default: TFAAS_TOKEN)");
  return connectedCommand(program, name)
    .addOption(option.argParser((text) => checkUsage(() => parseToken(text, "--token"))))
    .hook("preAction", (command) => {
      command.setOptionValue("token", command.opts<ConnectionOptions>().token ?? checkUsage(tokenFromEnvironment));
    });
}

/** Parses an argument that names a function. */
export function functionArgument(nameOrId: string): string {
  // "deploy" and "dev" take the file, so that is the likeliest slip.
  const stem = /([^/\\]+)\.[cm]?[jt]sx?$/.exec(nameOrId)?.[1];
  if (stem !== undefined) {
    const guess = stem !== "index" && isValidName(stem) ? `, which is likely "${stem}"` : "";
    throw new UsageError(`"${nameOrId}" is a file. Give the function's name${guess}. "tfaas list" shows yours.`);
  }
  checkUsage(() => parseFunctionId(nameOrId, ""));
  return nameOrId;
}

/** The host that the command is for, with what the lock pins for it. */
export function targetOf({ host }: ConnectionOptions): Target {
  checkUsage(() => namedHost(host));
  try {
    return findTarget(host);
  } catch (error) {
    throw error instanceof NoDefaultHost ? new UsageError(error.message) : error;
  }
}

/** Runs `work` with an attested client, and starts the local host first if that is the one meant. */
export async function withClient<T>(options: ConnectionOptions, work: (client: Client) => Promise<T>): Promise<T> {
  const { client } = await attestTarget(targetOf(options), options);
  return useAndClose(client, work);
}

export async function useAndClose<T>(client: Client, work: (client: Client) => Promise<T>): Promise<T> {
  try {
    return await work(client);
  } catch (error) {
    throw await withNearestName(error, client);
  } finally {
    await client.close();
  }
}

/** For a command that needs more than `withClient` gives. It must close the client. */
export async function attestTarget(
  target: Target,
  options: ConnectionOptions,
  acceptance?: Acceptance,
): Promise<Session> {
  const { token } = options;
  if ("dataDir" in target) await startLocalHost(target.dataDir);
  const open = () => openSession(target, { ...trustOf(options), token }, acceptance);
  const session = await whileWaiting("Attesting the host", open);
  const { host, attestation } = session.client;
  const pinned = target.pinned ? `, pinned in ${target.pinned.source}` : "";
  note(styled("dim", `host ${host} (${"dataDir" in target ? "local, " : ""}${attestation.mode}${pinned})`));
  return session;
}

async function startLocalHost(dataDir: string): Promise<void> {
  // A bad key should fail the command before it leaves a host running.
  if (hostStatus(dataDir) === undefined) await loadProviderKey();
  const { launched } = await whileWaiting("Starting the local host", () => startHost({ dataDir }));
  if (launched) note(`Started the local host in ${dataDir}. "tfaas host stop" stops it.`);
}

function trustOf(options: ConnectionOptions) {
  const { measurement: measurements, acceptTcb, insecureEmulated } = options;
  return { measurements, council: councilOf(options), acceptTcb, insecureEmulated };
}

function councilOf({ council: keys, threshold }: ConnectionOptions): NamedCouncil | undefined {
  if (keys) return checkUsage(() => parseNamedCouncil({ keys, threshold }));
  if (threshold !== undefined) throw new UsageError("--threshold belongs to a council. Name its keys with --council.");
  return undefined;
}

function collectMeasurements(list: string, earlier: string[] = []): string[] {
  return collectList(list, earlier).map((hex) => checkUsage(() => parseMeasurement(hex)));
}
