// Three emulated nodes of one realm, on one Valkey, behind HAProxy.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../bundler/index.js";
import { parseAddress, type Address } from "../../sdk/channel/address.js";
import { initRealm } from "../../sdk/host/init.js";
import { joinRealm } from "../../sdk/host/join.js";
import { choosePlacement } from "../../sdk/host/mode.js";
import { startHost } from "../../sdk/host/start.js";
import { hostStatus, type HostStatus } from "../../sdk/host/status.js";
import { stopHost } from "../../sdk/host/stop.js";
import { connect, type Client, type ConnectOptions } from "../../sdk/index.js";
import { Haproxy } from "./haproxy.js";
import { isAlive } from "./processes.js";
import { makeTestCouncil, type TestCouncil } from "./realms.js";
import { Sandbox } from "./sandbox.js";
import { until } from "./until.js";
import { Valkey } from "./valkey.js";
import { warpClock } from "./warped-clock.js";

export class ClusterNode {
  readonly name: string;
  readonly dataDir: string;
  /** Only in the mode "emulated". */
  clock: ReturnType<typeof warpClock> | undefined;
  #listen: Address;
  #metrics: Address;

  /** An address of its own keeps other tests off its ports while it is down. */
  constructor(root: string, number: number) {
    this.name = `node${number}`;
    this.dataDir = join(root, this.name);
    this.#listen = this.#metrics = { hostname: `127.0.0.${number + 1}`, port: 0 };
  }

  get address(): string {
    return `${this.#listen.hostname}:${this.#listen.port}`;
  }

  get metricsPort(): number {
    return this.#metrics.port;
  }

  get status(): HostStatus {
    return hostStatus(this.dataDir);
  }

  async start(): Promise<void> {
    if (choosePlacement(this.dataDir, {}).mode === "emulated") this.clock ??= warpClock(this.dataDir);
    const { status } = await startHost({ dataDir: this.dataDir, listen: this.#listen, metrics: this.#metrics });
    this.#listen = parseAddress(status.address);
    this.#metrics = parseAddress(status.metrics);
  }

  async stop(): Promise<void> {
    await stopHost(this.dataDir);
  }

  async kill(): Promise<void> {
    const pids = Object.values(this.status.pids);
    for (const pid of pids.reverse()) process.kill(pid, "SIGKILL");
    await until(() => !pids.some(isAlive));
  }

  async callCount(): Promise<number> {
    const text = await (await fetch(`http://${this.status.metrics}/metrics`)).text();
    return Number(/^tfaas_enclave_calls_total (\d+)$/m.exec(text)?.[1]);
  }
}

export class Cluster {
  sandbox!: Sandbox;
  valkey!: Valkey;
  balancer!: Haproxy;
  council!: TestCouncil;
  nodes: ClusterNode[] = [];
  /** The owner's, through the balancer. */
  client!: Client;
  readonly #clients: Client[] = [];

  async setUp(): Promise<void> {
    const { council } = (this.council = await makeTestCouncil());
    const { root } = (this.sandbox = new Sandbox());
    this.valkey = await Valkey.start(join(root, "valkey"));
    const store = this.valkey.url;
    const [first, ...others] = (this.nodes = [1, 2, 3].map((number) => new ClusterNode(root, number)));
    await initRealm({ dataDir: first.dataDir, council, store });
    await first.start();
    await Promise.all(
      others.map(async (node) => {
        await joinRealm(parseAddress(first.address), { dataDir: node.dataDir, council, store });
        await node.start();
      }),
    );
    mkdirSync(join(root, "haproxy"));
    this.balancer = new Haproxy(join(root, "haproxy"));
    await this.balancer.start(this.nodes);
    this.client = await this.connect();
  }

  async tearDown(): Promise<void> {
    await Promise.all(this.#clients.splice(0).map((client) => client.close()));
    await this.balancer?.stop();
    await this.valkey?.stop();
    await this.sandbox.dispose();
  }

  /** To the balancer, unless `options` name another host. */
  async connect(options?: ConnectOptions): Promise<Client> {
    const client = await connect({ host: this.balancer.address, lock: false, ...options });
    this.#clients.push(client);
    return client;
  }

  /** A client for each node, past the balancer. */
  connectToEach(options?: ConnectOptions): Promise<Client[]> {
    return Promise.all(this.nodes.map(({ address }) => this.connect({ ...options, host: address })));
  }

  build(file: string, source: string) {
    return bundle(this.sandbox.write(file, source));
  }

  async deploy(sources: Record<string, string>, client = this.client) {
    const bundles = [];
    for (const [file, source] of Object.entries(sources)) bundles.push(await this.build(file, source));
    return client.deploy(bundles);
  }
}
