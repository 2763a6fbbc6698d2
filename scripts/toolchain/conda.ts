import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { inCache } from "../lib/paths.js";
import { progress, run } from "../lib/processes.js";
import lock from "./lock.json";
import { pip } from "./pip.js";

const rattler = {
  requirement: "py-rattler==0.30.0",
  sha256: "01f325df4a174af9f7ebdc286f2c8dcda71f9719d2c3a96c8d6768aa76714a6d",
};

/** Installs one set of lock.json, once, and gives its prefix. */
export function installToolchain(set: keyof typeof lock): Promise<string> {
  return cachedFolder(`${set}-tools`, JSON.stringify(lock[set]), async (prefix) => {
    progress(`installing ${Object.keys(lock[set]).length} conda-forge packages, once, into ${prefix}`);
    await conda(["install", set, prefix, inCache("packages")]).catch((cause: Error) => {
      const advice = "Check the network and the free disk space, or name a mirror in TFAAS_CONDA_CHANNEL.";
      throw new Error(`cannot install the ${set} tools: ${cause.message}\n${advice}`, { cause });
    });
  });
}

/** Runs a command of conda.py. */
export async function conda(args: string[]): Promise<void> {
  const library = await cachedFolder("rattler", rattler.sha256, (folder) =>
    pip(folder, rattler.requirement, rattler.sha256, ["install", "--only-binary=:all:", "--target", folder]),
  );
  await run("python3", [join(__dirname, "conda.py"), ...args], { env: { ...process.env, PYTHONPATH: library } });
}
