import { fetchSource } from "./source-distribution.js";

// It must hold the versions of protobuf and Abseil that are in lock.json.
const grpcTools = {
  name: "grpcio-tools",
  version: "1.86.1",
  sha256: "7f906d4faa0e2063a9e7fa08fc7d16c35b756a23474fd735fe14641d0332684f",
};

/** Fetches the sources of protobuf and Abseil, once, and gives their parent. conda-forge has no static build of either. */
export function installProtobufSources(): Promise<string> {
  return fetchSource("protobuf", grpcTools, "third_party");
}
