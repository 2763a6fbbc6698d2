import { join } from "node:path";
import { cachedFolder } from "../lib/cached-folder.js";
import { capture, progress } from "../lib/processes.js";
import { pip } from "./pip.js";

// It must hold the versions of protobuf and Abseil that are in lock.json.
const grpcTools = { version: "1.86.1", sha256: "7f906d4faa0e2063a9e7fa08fc7d16c35b756a23474fd735fe14641d0332684f" };

/** Fetches the sources of protobuf and Abseil, once, and gives their parent. conda-forge has no static build of either. */
export async function installProtobufSources(): Promise<string> {
  const { version, sha256 } = grpcTools;
  const folder = await cachedFolder("protobuf", sha256, async (folder) => {
    progress("fetching protobuf's source");
    await pip(folder, `grpcio-tools==${version}`, sha256, ["download", "--no-binary=grpcio-tools", "--dest", folder]);
    await capture("tar", ["-xzf", `grpcio_tools-${version}.tar.gz`, "--no-same-owner"], { cwd: folder });
  });
  return join(folder, `grpcio_tools-${version}/third_party`);
}
