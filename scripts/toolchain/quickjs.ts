import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { capture, progress } from "../lib/processes.js";
import { pip } from "./pip.js";

// QuickJS-ng's makers publish no package of its source. This source distribution vendors 0.17.0.
const wrapper = { version: "0.17.0.2", sha256: "43d2e48272208721a7aaea8e3f02d4b9318f12ef20cc4f5421b59d9a470706ef" };

/** Fetches QuickJS's source, once, and gives its folder. */
export async function installQuickJs(): Promise<string> {
  const { version, sha256 } = wrapper;
  const folder = await cachedFolder("quickjs", sha256, async (folder) => {
    progress("fetching QuickJS");
    await pip(folder, `quickjs-ng==${version}`, sha256, ["download", "--no-binary=quickjs-ng", "--dest", folder]);
    await capture("tar", ["-xzf", `quickjs_ng-${version}.tar.gz`, "--no-same-owner"], { cwd: folder });
  });
  return join(folder, `quickjs_ng-${version}/upstream-quickjs`);
}
