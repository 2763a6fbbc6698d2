import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { capture, progress } from "../lib/processes.js";
import { pip } from "./pip.js";

// conda-forge's hiredis has no TLS. Its makers' Python package vendors all of hiredis 1.3.0.
const hiredisPy = { version: "3.3.0", sha256: "105596aad9249634361815c574351f1bd50455dc23b537c2940066c4a9dea685" };

/** Fetches hiredis's source, once, and gives its folder. */
export async function installHiredis(): Promise<string> {
  const { version, sha256 } = hiredisPy;
  const folder = await cachedFolder("hiredis", sha256, async (folder) => {
    progress("fetching hiredis");
    await pip(folder, `hiredis==${version}`, sha256, ["download", "--no-binary=hiredis", "--dest", folder]);
    await capture("tar", ["-xzf", `hiredis-${version}.tar.gz`, "--no-same-owner"], { cwd: folder });
  });
  return join(folder, `hiredis-${version}/vendor/hiredis`);
}
