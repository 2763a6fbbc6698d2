import { Builder } from "../bundler/builder.js";
import type { BundleOptions } from "../bundler/index.js";
import type { Client } from "../sdk/client.js";
import { TfaasError } from "../sdk/errors.js";
import { connectToDisposable } from "../sdk/host/disposable-client.js";
import { startDisposableHost } from "../sdk/host/disposable.js";
import { parseEngine } from "../sdk/host/engine.js";
import { checkOptionNames } from "../sdk/protocol/options.js";
import { locateHandler } from "./handler-path.js";
import { MockNetwork, type FetchMock } from "./mock-network.js";
import { Owners } from "./owners.js";
import { testFunction, type TestFunction, type UntypedHandler } from "./test-function.js";

/**
 * What an emulator's functions find around them.
 *
 * @example
 * await startEmulator({ fetch: () => Response.json({ score: 700 }) });
 */
export interface EmulatorOptions {
  /** Answers outbound requests, after the egress check. Without it they fail. None reaches the network. */
  fetch?: FetchMock | undefined;
  /** By default "v8". */
  engine?: "v8" | "lean" | undefined;
}

/**
 * A function's secrets, and what `--name` and `--public` set.
 *
 * @example
 * await emulator.deploy("./score.ts", { secrets: { BUREAU_KEY: "test" } });
 */
export interface DeployOptions extends BundleOptions {
  /** For this deploy alone. */
  secrets?: Readonly<Record<string, string>> | undefined;
}

/**
 * The real enclave, emulated, with its own port, key and temporary data.
 *
 * @example
 * let emulator: Emulator;
 * beforeAll(async () => (emulator = await startEmulator()));
 * afterAll(() => emulator.stop());
 */
export interface Emulator {
  /** The provider that deploys. */
  readonly client: Client;
  /** Builds a handler as `tfaas deploy` does, and deploys it. A relative path is from the calling file, or else the working directory. */
  deploy<Handler = UntypedHandler>(file: string | URL, options?: DeployOptions): Promise<TestFunction<Handler>>;
  /** Ends its processes, and removes its data. Safe at any time, and twice. */
  stop(): Promise<void>;
}

/**
 * Starts an emulator, which ignores `TFAAS_*` and the lock, and ends with this process at the latest.
 *
 * @example
 * const emulator = await startEmulator({ fetch: () => Response.json({ score: 700 }) });
 * const run = await emulator.deploy<typeof score>("./score.ts", { secrets: { BUREAU_KEY: "test" } });
 * expect(await run({ income: 52_000 })).toEqual({ approved: true });
 * await emulator.stop();
 */
export async function startEmulator(options: EmulatorOptions = {}): Promise<Emulator> {
  checkEmulatorOptions(options);
  const builder = new Builder();
  const network = new MockNetwork(options.fetch);
  const host = network
    .listen()
    .then((address) => startDisposableHost(["--insecure-mock-fetch", address], options.engine));
  const owners = new Owners(() => host.then(connectToDisposable));
  let stopping: Promise<void> | undefined;
  const stopHost = () =>
    host.then(
      (started) => started.stop(),
      () => undefined,
    );
  const stop = () => (stopping ??= finishAll([owners.close().finally(stopHost), builder.stop(), network.close()]));
  const checkRunning = () => {
    if (stopping) throw new TfaasError("UNAVAILABLE", "The emulator was stopped. Await each deploy before stop().");
  };

  async function deploy<Handler>(file: string | URL, options: DeployOptions = {}): Promise<TestFunction<Handler>> {
    checkDeployArguments(file, options);
    checkRunning();
    const built = await builder.build(locateHandler(file, deploy), { name: options.name, public: options.public });
    checkRunning();
    if ("error" in built) throw built.error;
    const { client, deployment } = await owners.deploy(built.bundle, options.secrets ?? {});
    return (await testFunction(client, deployment, network)) as TestFunction<Handler>;
  }

  try {
    return { client: await owners.first(), deploy, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function checkDeployArguments(file: unknown, options: DeployOptions): void {
  if (typeof file !== "string" && Object.prototype.toString.call(file) !== "[object URL]") {
    throw new TfaasError("BAD_INPUT", 'deploy() takes the path of a handler\'s file, such as "./score.ts".');
  }
  checkOptionNames("deploy()", options, ["secrets", "name", "public"], '{ secrets: { API_KEY: "test" } }');
}

function checkEmulatorOptions(options: EmulatorOptions): void {
  checkOptionNames("startEmulator()", options, ["fetch", "engine"], "{ fetch: () => Response.json({}) }");
  const { fetch, engine = "v8" } = options;
  if (fetch !== undefined && typeof fetch !== "function") {
    throw new TfaasError("BAD_INPUT", "fetch must be a function that takes a Request and gives a Response.");
  }
  parseEngine(engine);
}

/** Waits for every step, even if one fails. */
async function finishAll(steps: Promise<void>[]): Promise<void> {
  const failure = (await Promise.allSettled(steps)).find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}
