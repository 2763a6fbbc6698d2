import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { atExit, temporaryFolder } from "../../scripts/lib/clean-up.js";
import { installStoreServer } from "../../scripts/toolchain/valkey.js";

/** Starts one on loopback, as durable as docs/stores.md asks for. */
export async function startValkey() {
  const program = await installStoreServer("valkey");
  const port = await freePort();
  // A rewrite would fork, and spend CPU on whichever contender it happened to meet.
  const settings = `--bind 127.0.0.1 --port ${port} --appendonly yes --appendfsync always --auto-aof-rewrite-percentage 0`;
  const child = spawn(program, [...settings.split(" "), "--save", ""], {
    cwd: temporaryFolder("valkey"),
    stdio: ["ignore", "pipe", "inherit"],
  });
  const kill = atExit(() => child.kill("SIGKILL"));
  const exit = once(child, "exit");
  const log: string[] = [];
  const ready = new Promise<boolean>((resolve) => {
    createInterface(child.stdout).on("line", (line) => {
      log.push(line);
      if (line.includes("Ready to accept connections")) resolve(true);
    });
  });
  if (!(await Promise.race([ready, exit.then(() => false)])) || child.pid === undefined) {
    throw new Error(`${program} ended before it listened:\n${log.join("\n")}`);
  }
  const stop = async () => {
    kill();
    await exit;
  };
  return { url: `redis://127.0.0.1:${port}`, pid: child.pid, stop };
}

/** To Valkey, port 0 means none. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
