import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { bundle } from "../../bundler/index.js";
import { ManifestSchema } from "../../generated/tfaas/manifest_pb.js";
import { loadProviderKey } from "../../sdk/home/key-file.js";
import { initRealm } from "../../sdk/host/init.js";
import { startHost, type StartOptions } from "../../sdk/host/start.js";
import { hostStatus, type HostStatus } from "../../sdk/host/status.js";
import { stopHost } from "../../sdk/host/stop.js";
import { connect, type Bundle, type Client, type ConnectOptions, type Deployment } from "../../sdk/index.js";
import { generateKeyLine } from "../../sdk/protocol/provider-key.js";
import { Sandbox } from "./sandbox.js";
import { until } from "./until.js";

export interface HostOptions extends Omit<StartOptions, "dataDir"> {
  /** Makes the realm for this provider or function alone. It is given the id of the owner. */
  tenant?: (provider: string) => string;
}

/** A real host and enclave in a sandbox of their own, with the owner's client. */
export class TestHost {
  sandbox!: Sandbox;
  client!: Client;
  /** For every client of this host. */
  connectOptions: ConnectOptions = {};
  readonly #clients: Client[] = [];
  readonly #options: HostOptions;

  constructor(options: HostOptions = {}) {
    this.#options = options;
  }

  get status(): HostStatus {
    const status = hostStatus(this.sandbox.dataDir);
    if (!status) throw new Error("The test's host is not running");
    return status;
  }

  get port(): number {
    return Number(this.status.address.split(":").at(-1));
  }

  async setUp(): Promise<void> {
    this.sandbox = new Sandbox();
    const tenant = this.#options.tenant?.((await loadProviderKey()).provider);
    if (tenant) await initRealm({ dataDir: this.sandbox.dataDir, tenant });
    await this.start();
    this.client = await this.connect();
  }

  async tearDown(): Promise<void> {
    await Promise.all(this.#clients.splice(0).map((client) => client.close()));
    await this.sandbox.dispose();
  }

  async start(): Promise<void> {
    await startHost({ dataDir: this.sandbox.dataDir, ...this.#options });
  }

  async stop(): Promise<void> {
    await stopHost(this.sandbox.dataDir);
  }

  /** The host's metrics by name. It must have been started with `metrics`. */
  async metrics(): Promise<Record<string, number>> {
    const text = await (await fetch(`http://${this.status.metrics}/metrics`)).text();
    return Object.fromEntries([...text.matchAll(/^(\w+) (\d+)$/gm)].map(([, name, value]) => [name, Number(value)]));
  }

  /** Has the enclave replaced gracefully, and waits until its successor takes connections. */
  async replaceEnclave(): Promise<void> {
    const { host, enclave } = this.status.pids;
    process.kill(host, "SIGHUP");
    await until(() => this.status.pids.enclave !== enclave);
  }

  /** Connects as code in the project's folder would: to the local host, unless `options` name another. */
  async connect(options?: ConnectOptions): Promise<Client> {
    const before = process.cwd();
    process.chdir(this.sandbox.dir);
    const connecting = connect({ ...this.connectOptions, ...options });
    process.chdir(before);
    const client = await connecting;
    this.#clients.push(client);
    return client;
  }

  async connectAsStranger(): Promise<Client> {
    return this.connect({ key: await generateKeyLine() });
  }

  build(file: string, source: string) {
    return bundle(this.sandbox.write(file, source));
  }

  /** Deploys each source under its file's stem. */
  async deploy(sources: Record<string, string>): Promise<Deployment[]> {
    const bundles = [];
    for (const [file, source] of Object.entries(sources)) bundles.push(await this.build(file, source));
    return this.client.deploy(bundles);
  }
}

/** One host for all of a suite's tests, with these functions deployed. */
export function useHost(sources?: Record<string, string>, options?: HostOptions): TestHost {
  const host = new TestHost(options);
  beforeAll(async () => {
    await host.setUp();
    if (sources) await host.deploy(sources);
  });
  afterAll(() => host.tearDown());
  return host;
}

/** The same code under another name, without the time that a build takes. */
export function renamed(built: Bundle, name: string): Bundle {
  return { ...built, manifest: toBinary(ManifestSchema, { ...fromBinary(ManifestSchema, built.manifest), name }) };
}

export const ANY_PORT = { hostname: "127.0.0.1", port: 0 };

export const ECHO = "export default (input: unknown) => input;";
export const PUBLIC_ECHO = `export const config = { public: true };\n${ECHO}`;
export const COUNTER = "let calls = 0;\nexport default () => ++calls;";
export const SLEEPER = "export default (ms: number) => new Promise((resolve) => setTimeout(() => resolve(ms), ms));";
