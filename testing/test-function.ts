import type { ScheduledOptions } from "../sdk/calls/scheduled.js";
import type { Client } from "../sdk/client.js";
import type { Deployment } from "../sdk/functions.js";
import type { LogEntry } from "../sdk/log-entry.js";
import type { AnyHandler, CallOptions, FetchOptions, RemoteFunction } from "../sdk/remote-function.js";
import type { MockNetwork } from "./mock-network.js";
import { withOwnJson } from "./own-realm.js";

/**
 * A function in an emulator. Call it as you would call the deployed one.
 *
 * @example
 * const run: TestFunction<typeof score> = await emulator.deploy<typeof score>("./score.ts");
 * expect(await run({ income: 52_000 })).toEqual({ approved: true });
 */
export type TestFunction<Handler = UntypedHandler> = RemoteFunction<
  Handler extends AnyHandler ? Handler : UntypedHandler
> &
  Deployment & {
    /** Its owner: `emulator.client`, unless its secrets differ from an earlier deploy's. */
    client: Client;
    /** `client.fetch` for this function. */
    fetch(path?: string, init?: FetchOptions): Promise<Response>;
    /** `client.scheduled` for this function. An emulator runs no cron by itself. */
    scheduled(options?: ScheduledOptions): Promise<void>;
    /** What it has logged since this deploy, oldest first. */
    logs(): Promise<LogEntry[]>;
  };

export type UntypedHandler = (input: unknown) => unknown;

export async function testFunction(
  client: Client,
  deployment: Deployment,
  network: MockNetwork,
): Promise<TestFunction> {
  const { name, ...identity } = deployment;
  // Pinned, so that it never runs the code of a later deploy.
  const { hash } = deployment;
  const pinned = (options?: Pick<CallOptions, "hash">) => ({ ...options, hash: options?.hash ?? hash });
  const remote = client.function(name, { hash });
  const run = (input: unknown, options?: CallOptions) => network.explain(() => remote(input, options));
  const fetch = async (path?: string, init?: FetchOptions) =>
    withOwnJson(await network.explain(() => client.fetch(name, path, pinned(init))));
  const stream = (input: unknown, options?: CallOptions) => {
    const values = remote.stream(input, options);
    const next = values.next.bind(values);
    return Object.assign(values, { next: () => network.explain(next) });
  };
  const scheduled = (options?: ScheduledOptions) => network.explain(() => client.scheduled(name, pinned(options)));
  const after = (await readLogs(client, name)).at(-1);
  const logs = () => readLogs(client, name, after);
  Object.defineProperty(run, "name", { value: name });
  return Object.assign(run, identity, { client, fetch, stream, scheduled, logs });
}

async function readLogs(client: Client, name: string, after?: LogEntry): Promise<LogEntry[]> {
  const entries: LogEntry[] = [];
  for await (const entry of client.logs(name, { after })) entries.push(entry);
  return entries;
}
