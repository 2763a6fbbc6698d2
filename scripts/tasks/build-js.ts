import { bundleForBrowsers } from "../build/browser.js";
import { generateMessages } from "../build/protobuf.js";
import { generateRelease } from "../build/release.js";
import { compileTypeScript } from "../build/typescript.js";

/** Builds all of dist/ but the native programs. */
export async function main(): Promise<void> {
  await generateMessages();
  await generateRelease();
  await compileTypeScript();
  await bundleForBrowsers();
}
