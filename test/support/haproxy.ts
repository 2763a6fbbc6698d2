import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { connect, createServer, type AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { until } from "./until.js";

const folders = [...(process.env["PATH"] ?? "").split(delimiter), "/usr/sbin"];
const program = process.env["HAPROXY"] || folders.map((folder) => join(folder, "haproxy")).find(existsSync);

if (!program) {
  process.stderr.write("\n*** SKIPPED: no test ran on a cluster. Install haproxy, or name it with HAPROXY. ***\n\n");
}

export const describeBehindHaproxy = program ? describe : describe.skip;

export interface Backend {
  name: string;
  address: string;
  metricsPort: number;
}

/** A plain TCP balancer on loopback, set up as docs/cluster.md has it. */
export class Haproxy {
  address = "";
  readonly #folder: string;
  #child: ChildProcess | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async start(backends: Backend[]): Promise<void> {
    const config = `
      global
        maxconn 200
        nbthread 1
        stats socket unix@haproxy.sock level admin
      listen tfaas
        mode tcp
        bind fd@3
        balance roundrobin
        timeout connect 2s
        timeout client 1h
        timeout server 1h
        timeout check 5s
        retries 3
        option redispatch 1
        option httpchk GET /readyz
        default-server check inter 200ms fall 1 rise 1
        ${backends.map(({ name, address, metricsPort }) => `server ${name} ${address} port ${metricsPort}`).join("\n")}
    `;
    writeFileSync(join(this.#folder, "haproxy.cfg"), `${config.trim()}\n`);
    // HAProxy cannot bind port 0, so it inherits a socket that has.
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    this.address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { fd } = (server as unknown as { _handle: { fd: number } })._handle;
    const args = ["-db", "-q", "-f", join(this.#folder, "haproxy.cfg")];
    this.#child = spawn(program, args, { cwd: this.#folder, stdio: ["ignore", "ignore", "ignore", fd] });
    server.close();
    await until(() => {
      if (this.#child.exitCode !== null) throw new Error(`${program} ended with status ${this.#child.exitCode}`);
      return this.#command("show info").catch(() => "");
    });
  }

  /** A node that drains gets no new connection. */
  async setState(name: string, state: "drain" | "ready"): Promise<void> {
    await this.#command(`set server tfaas/${name} state ${state}`);
  }

  async untilUp(name: string): Promise<void> {
    await until(async () => new RegExp(`^tfaas,${name},.*,UP,`, "m").test(await this.#command("show stat")));
  }

  async stop(): Promise<void> {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "exit");
  }

  #command(line: string): Promise<string> {
    const socket = connect(join(this.#folder, "haproxy.sock"));
    socket.write(`${line}\n`);
    return text(socket);
  }
}
