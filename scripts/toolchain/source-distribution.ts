import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { capture, progress } from "../lib/processes.js";
import { pip } from "./pip.js";

export interface SourceDistribution {
  /** Of the Python package. */
  name: string;
  version: string;
  sha256: string;
}

/** Fetches and unpacks it, once, for the source of a `library` that it holds. Gives the path of `folder` within it. */
export async function fetchSource(
  library: string,
  { name, version, sha256 }: SourceDistribution,
  folder: string,
): Promise<string> {
  const root = `${name.replaceAll("-", "_")}-${version}`;
  const cached = await cachedFolder(library, sha256, async (cached) => {
    progress(`fetching the source of ${library}`);
    await pip(cached, `${name}==${version}`, sha256, ["download", `--no-binary=${name}`, "--dest", cached]);
    await capture("tar", ["-xzf", `${root}.tar.gz`, "--no-same-owner"], { cwd: cached });
  });
  return join(cached, root, folder);
}
