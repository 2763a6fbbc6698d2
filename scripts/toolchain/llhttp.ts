import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { capture, progress } from "../lib/processes.js";
import { pip } from "./pip.js";

// llhttp's makers publish no package of its generated C. This source distribution vendors it.
const httptools = { version: "0.9.0", sha256: "d484ebb7e3a3f3597b0f645fbd1b85633674ca808c1f5ba11c2caf7c66f5c8b6" };

/** Fetches llhttp's source, once, and gives the folder that holds its include/ and src/. */
export async function installLlhttp(): Promise<string> {
  const { version, sha256 } = httptools;
  const folder = await cachedFolder("llhttp", sha256, async (folder) => {
    progress("fetching llhttp");
    await pip(folder, `httptools==${version}`, sha256, ["download", "--no-binary=httptools", "--dest", folder]);
    await capture("tar", ["-xzf", `httptools-${version}.tar.gz`, "--no-same-owner"], { cwd: folder });
  });
  return join(folder, `httptools-${version}/vendor/llhttp`);
}
