// Real servers from the locked toolchain, on loopback.
import { spawn, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installStoreServer, type StoreServer } from "../../scripts/toolchain/valkey.js";
import { command, type Reply, type Word } from "./resp.js";

export interface ValkeyOptions {
  /** Lines of its configuration. By default it is as durable as docs/stores.md asks. */
  settings?: string[];
  password?: string;
  isSentinel?: boolean;
  /** It then also takes TLS, on the port after `port`. The settings must name the certificate. */
  hasTls?: boolean;
  program?: StoreServer;
}

/** A node's rights, as docs/stores.md has them. */
export const ACL =
  "~tfaas:* +hello +select +eval +time +exists +unlink +copy +@hash +@set +cluster|slots +asking +config|get";
export const DURABLE = ["appendonly yes", "appendfsync always"];

export class Valkey {
  /** Below the ports that the kernel hands out, so that no other test takes it while the server is down. */
  readonly port = randomInt(10_000, 22_000);
  readonly folder: string;
  readonly #options: ValkeyOptions;
  #child: ChildProcess | undefined;

  private constructor(folder: string, options: ValkeyOptions) {
    this.folder = folder;
    this.#options = options;
  }

  static async start(folder: string, options: ValkeyOptions = {}): Promise<Valkey> {
    mkdirSync(folder, { recursive: true });
    // A server cannot bind port 0.
    for (let triesLeft = 5; ; triesLeft--) {
      const server = new Valkey(folder, options);
      server.#configure();
      try {
        await server.resume();
        return server;
      } catch (error) {
        if (triesLeft === 0 || !String(error).includes("already in use")) throw error;
      }
    }
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  get url(): string {
    const { password } = this.#options;
    return `redis://${password ? `:${encodeURIComponent(password)}@` : ""}${this.address}`;
  }

  get pid(): number {
    return this.#child.pid;
  }

  send(...words: Word[]): Promise<Reply> {
    return command(this.port, this.#options.password, words);
  }

  async text(...words: Word[]): Promise<string> {
    return String(await this.send(...words));
  }

  /** As a crash does. */
  async stop(): Promise<void> {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "exit");
  }

  /** Starts it again, with the same port and files. */
  async resume(): Promise<void> {
    const { program = "valkey", isSentinel } = this.#options;
    const args = [join(this.folder, "server.conf"), ...(isSentinel ? ["--sentinel"] : [])];
    const child = (this.#child = spawn(await installStoreServer(program), args, { cwd: this.folder }));
    let log = "";
    await new Promise<void>((resolve, reject) => {
      const onText = (text: Buffer) => /Ready to accept|Sentinel ID is/.test((log += text.toString())) && resolve();
      child.stdout.on("data", onText);
      child.stderr.on("data", onText);
      child.on("error", reject).on("close", () => reject(new Error(`${program} ended: ${log}`)));
    });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.resume();
  }

  #configure(): void {
    const { isSentinel, settings = isSentinel ? [] : DURABLE, password, hasTls } = this.#options;
    const lines = [
      `port ${this.port}`,
      "bind 127.0.0.1",
      ...(isSentinel ? [] : ['save ""', "repl-diskless-sync-delay 0"]),
      ...(hasTls ? [`tls-port ${this.port + 1}`] : []),
      ...(password ? [`requirepass "${password}"`] : []),
      ...(password && !isSentinel ? [`masterauth "${password}"`] : []),
      ...settings,
    ];
    writeFileSync(join(this.folder, "server.conf"), `${lines.join("\n")}\n`);
  }
}
