import { readdirSync } from "node:fs";
import { join } from "node:path";
import { cachedFolder } from "../../scripts/lib/cached-folder.js";
import { capture, progress } from "../../scripts/lib/processes.js";

export interface Program {
  path: string;
  env: NodeJS.ProcessEnv;
}

let found: Promise<Program> | undefined;

/** h2load from PATH, or else unpacked from Debian's packages into the user's cache, which needs no root. */
export function h2loadProgram(): Promise<Program> {
  found ??= working({ path: "h2load", env: process.env })
    .catch(unpackFromDebian)
    .catch((cause: Error) => {
      const advice = "Install it, as with `apt-get update && apt-get install nghttp2-client` or `dnf install nghttp2`.";
      throw new Error(`h2load is not on PATH, and fetching it failed: ${cause.message}\n${advice}`, { cause });
    });
  return found;
}

async function working(program: Program): Promise<Program> {
  await capture(program.path, ["--version"], { env: program.env });
  return program;
}

async function unpackFromDebian(): Promise<Program> {
  const folder = await cachedFolder("h2load", await capture("dpkg", ["--version"]), async (cwd) => {
    progress("fetching h2load");
    // Package lists of our own, as the system's may be missing or stale, and only root can update them.
    const apt = (...args: string[]) =>
      capture("apt-get", ["-o", `Dir::State::Lists=${cwd}`, "-o", `Dir::Cache=${cwd}`, ...args], { cwd });
    await apt("update");
    const plan = await apt("install", "--simulate", "--reinstall", "--no-install-recommends", "nghttp2-client");
    await apt("download", ...(plan.match(/(?<=^Inst )\S+/gm) ?? []));
    for (const file of readdirSync(cwd).filter((name) => name.endsWith(".deb"))) {
      await capture("dpkg", ["--extract", file, "."], { cwd });
    }
  });
  const env = { ...process.env, LD_LIBRARY_PATH: join(folder, "usr/lib/x86_64-linux-gnu") };
  return working({ path: join(folder, "usr/bin/h2load"), env });
}
