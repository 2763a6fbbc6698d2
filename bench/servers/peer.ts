import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { atExit, temporaryFolder } from "../../scripts/lib/clean-up.js";
import { capture } from "../../scripts/lib/processes.js";
import { installToolchain } from "../../scripts/toolchain/conda.js";
import { VARIANT, type Source } from "./server.js";

/** An ES module for each copy, with its imports, minified. `wrap` is given the name of the source's default export. */
export async function bundleCopies(source: Source, count: number, wrap = (name: string) => name): Promise<string[]> {
  const head =
    typeof source === "string" ? `const run = ${source};` : `import run from ${JSON.stringify(source.file)};`;
  const { outputFiles } = await build({
    stdin: { contents: `${head}\nexport default ${wrap("run")};`, resolveDir: __dirname },
    bundle: true,
    minify: true,
    format: "esm",
    conditions: ["workerd", "worker"],
    write: false,
  });
  const code = outputFiles[0]?.text ?? "";
  return Array.from({ length: count }, (_, index) => code.replaceAll(VARIANT, String(index)));
}

/** Makes a folder with key.pem and cert.pem: a P-256 certificate for 127.0.0.1, as tfaas has. */
export async function peerFolder(name: string): Promise<{ folder: string; ca: string }> {
  const folder = temporaryFolder(name);
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key.pem";
  const args = `req -x509 ${key} -out cert.pem -subj /CN=peer -addext subjectAltName=IP:127.0.0.1`.split(" ");
  await capture(join(await installToolchain("build"), "bin/openssl"), args, { cwd: folder });
  return { folder, ca: readFileSync(join(folder, "cert.pem"), "utf8") };
}

/** Starts a server that prints `{"port":N}` as its first line, once it listens. */
export async function startPeer(program: string, args: string[], cwd: string) {
  const child = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const kill = atExit(() => child.kill("SIGKILL"));
  const exit = once(child, "exit");
  const line = await Promise.race([once(createInterface(child.stdout), "line"), exit.then(() => undefined)]);
  if (!line || child.pid === undefined) throw new Error(`${program} ended before it listened. Its output is above.`);
  const { port } = JSON.parse(String(line[0])) as { port: number };
  const stop = async () => {
    kill();
    await exit;
  };
  return { origin: `https://127.0.0.1:${port}`, pid: child.pid, stop };
}
