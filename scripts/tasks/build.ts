import { progress } from "../lib/processes.js";
import { canBuildNative } from "../native/toolchain.js";
import { main as buildJs } from "./build-js.js";
import { main as buildEverything } from "./build-native.js";

/** Builds all that this platform can run. */
export async function main(): Promise<void> {
  if (canBuildNative) return buildEverything();
  progress("the host needs Linux x64, so only the SDK, the bundler and the command are built");
  await buildJs();
}
