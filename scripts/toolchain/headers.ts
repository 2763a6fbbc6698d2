// The toolchain has these two libraries, but not their headers. Their makers' Python packages do.
import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { progress } from "../lib/processes.js";
import { pip } from "./pip.js";
import { fetchSource } from "./source-distribution.js";

// Must be the version inside libnode, whose copy is the one that is linked.
const ada = { version: "4.0.0", sha256: "da1510328ffbb5a505815f322061137527946a3698bbb70dc53ec086b8086e21" };
const brotli = {
  name: "brotli",
  version: "1.2.0",
  sha256: "e310f77e41941c13340a95976fe66a8a95b01e783d430eeaf7a2f87e0a57dd0a",
};

/** Fetches ada's headers, once, and gives their folder. */
export async function installAdaHeaders(): Promise<string> {
  const folder = await cachedFolder("ada", ada.sha256, async (folder) => {
    progress("fetching ada's headers");
    // One wheel, whichever Python this is, so that there is one hash.
    const wheel = ["--only-binary=:all:", "--platform=manylinux_2_28_x86_64", "--python-version=3.12"];
    await pip(folder, `ada-url==${ada.version}`, ada.sha256, ["install", ...wheel, "--target", folder]);
  });
  return join(folder, "ada_url");
}

/** Fetches Brotli's headers, once, and gives the folder that holds their brotli/. */
export function installBrotliHeaders(): Promise<string> {
  return fetchSource("brotli", brotli, "c/include");
}
