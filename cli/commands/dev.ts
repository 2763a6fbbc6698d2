import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Command } from "commander";
import { Builder } from "../../bundler/builder.js";
import { TfaasError } from "../../sdk/errors.js";
import { LOOPBACK_RANGES } from "../../sdk/host/listen.js";
import { nameOption } from "../bundles.js";
import { parseOrigin } from "../dev/origins.js";
import { examples, wholeNumber } from "../usage.js";

const MAX_PORT = 65_535;

export interface DevOptions {
  port: number;
  name?: string;
  envFile?: string;
  allowOrigin?: string[];
  json?: boolean;
}

export function addDev(program: Command): void {
  program
    .command("dev")
    .description("serve a function over HTTP on this machine, from an emulated enclave, and reload it at each save")
    .argument("<file>", "a handler, in TypeScript or JavaScript")
    .option("--port <port>", "on 127.0.0.1; 0 takes any that is free", wholeNumber("--port", 0, MAX_PORT), 8787)
    .addOption(nameOption())
    .option("--env-file <file>", "its secrets, as dotenv or JSON (default: .env, here or beside the handler)")
    .option(
      "--allow-origin <origin>",
      "a site, besides localhost, whose pages may call it; may be repeated",
      (origin, earlier: string[] = []) => [...earlier, parseOrigin(origin)],
    )
    .addHelpText("after", examples("tfaas dev handler.ts", "tfaas dev app.ts --port 3000"))
    .action(dev);
}

async function dev(file: string, _options: unknown, command: Command): Promise<void> {
  const options = command.optsWithGlobals<DevOptions>();
  for (const path of [file, options.envFile]) if (path !== undefined) requireFile(path);
  // The slowest goes first, and the rest load meanwhile: webpack, then the enclave, then the SDK.
  const builder = new Builder();
  const build = () => builder.build(resolve(file), { name: options.name });
  const firstBuild = build();
  const host = import("../../sdk/host/disposable.js").then(({ startDisposableHost }) =>
    startDisposableHost(LOOPBACK_RANGES.flatMap((range) => ["--allow-egress", range])),
  );
  host.catch(() => undefined);
  try {
    await setImmediate();
    const { runSession } = await import("../dev/session.js");
    await runSession({ file: resolve(file), build, firstBuild }, options, host);
  } finally {
    await Promise.allSettled([builder.stop(), host.then((started) => started.stop())]);
  }
}

/** A typo should end the command, and not be waited for. */
function requireFile(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  throw new TfaasError("BAD_INPUT", `There is no file "${path}". Check the path. "tfaas init" makes a handler.`);
}
