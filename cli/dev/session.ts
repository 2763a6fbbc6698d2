// One run of `tfaas dev`, from its first build until it is told to stop.
import { once } from "node:events";
import type { Client } from "../../sdk/client.js";
import { reasonOf, TfaasError } from "../../sdk/errors.js";
import { connectToDisposable } from "../../sdk/host/disposable-client.js";
import type { DisposableHost } from "../../sdk/host/disposable.js";
import type { DevOptions } from "../commands/dev.js";
import { formatLogEntry } from "../log-lines.js";
import { note, printJson, printLine, warn } from "../output.js";
import { styled, type Text } from "../style.js";
import { EnvFile } from "./env-file.js";
import { failureLines, requestLine, servingLine } from "./lines.js";
import { Reloader, type Source } from "./reloader.js";
import { startServer } from "./server.js";

const PARENT_POLL_MS = 250;

export async function runSession(source: Source, options: DevOptions, host: Promise<DisposableHost>): Promise<void> {
  const ending = new AbortController();
  const print = options.json ? note : printLine;
  const client = host.then(connectToDisposable);
  client.catch(() => undefined);
  const followed = new Set<string>();
  const reloader = new Reloader({
    source,
    envFile: new EnvFile(options.envFile, source.file),
    client,
    onServing(version, durationMs) {
      note(servingLine(version, durationMs));
      const { name } = version.bundle;
      if (!followed.has(name)) void showLogs(client, name, print, ending.signal);
      followed.add(name);
    },
    onFailure: (error, version) => note(failureLines(error, version)),
    onWarning: warn,
  });

  const serve = async () => {
    const url = await startServer({
      port: options.port,
      allowedOrigins: options.allowOrigin ?? [],
      signal: ending.signal,
      call: (path, init) => reloader.fetch(path, init),
      onServed: (served) => print(requestLine(served)),
    });
    const { attestation, host: address } = await client;
    note(`host ${address} (temporary, ${attestation.mode})`);
    await reloader.settled();
    if (ending.signal.aborted) return;
    if (options.json) printJson({ url });
    else printLine(["Ready on ", styled("cyan", url), styled("dim", " (Ctrl-C stops it)")]);
    const how = await (await host).ended;
    throw new TfaasError("UNAVAILABLE", `The emulated host ended (${how ?? "stopped"}). Run the command again.`);
  };
  try {
    await Promise.race([serve(), toldToStop(ending.signal)]);
  } finally {
    ending.abort();
    reloader.close();
    await client.then(
      (open) => open.close(),
      () => undefined,
    );
  }
}

async function showLogs(
  client: Promise<Client>,
  name: string,
  print: (text: Text) => void,
  signal: AbortSignal,
): Promise<void> {
  try {
    for await (const entry of (await client).logs(name, { follow: true, signal })) print(formatLogEntry(entry));
  } catch (error) {
    if (!signal.aborted) warn(`No more logs will be shown: ${reasonOf(error)}`);
  }
}

function toldToStop(signal: AbortSignal): Promise<unknown> {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"].map((name) => once(process, name, { signal }));
  // npm does not always pass a signal on. Under anything else, to outlive the parent may be the intent, as with nohup.
  const orphaned = new Promise<void>((resolve) => {
    const parent = process.ppid;
    if (process.env["npm_execpath"]) setInterval(() => process.ppid !== parent && resolve(), PARENT_POLL_MS).unref();
  });
  return Promise.race([...signals, orphaned]);
}
