import { clangFormat } from "../checks/clang-format.js";
import { prettier } from "../checks/javascript.js";
import { canBuildNative } from "../native/toolchain.js";

/** Formats every file in place. */
export async function main(): Promise<void> {
  await prettier("write");
  if (canBuildNative) await clangFormat("write");
}
