import { Option, type Command } from "commander";
import { isValidName } from "../bundler/entry/name.js";
import { openSession, type Acceptance, type Session } from "../sdk/connect.js";
import { tokenFromEnvironment } from "../sdk/credentials.js";
import { startHost } from "../sdk/host/start.js";
import { hostStatus } from "../sdk/host/status.js";
import { loadProviderKey } from "../sdk/home/key-file.js";
import type { Client } from "../sdk/index.js";
import { parseFunctionId } from "../sdk/protocol/names.js";
import { parseToken } from "../sdk/protocol/token.js";
import { findTarget, namedHost, NoDefaultHost, type Target } from "../sdk/target.js";
import { note, whileWaiting } from "./output.js";
import { styled } from "./style.js";
import { withNearestName } from "./suggestions.js";
import { addTrustOptions, trustOf, type TrustOptions } from "./trust-options.js";
import { checkUsage, UsageError } from "./usage.js";

export interface ConnectionOptions extends TrustOptions {
  token?: string;
}

/** Adds a command that talks to a host. */
export function connectedCommand(program: Command, name: string): Command {
  const host = 'name[:port], an https:// URL, several with commas, or "local" (default: TFAAS_HOST, or the local host)';
  return addTrustOptions(program.command(name), "Host options:", host).hook("preAction", (command) => {
    targetOf(command.opts());
  });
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
