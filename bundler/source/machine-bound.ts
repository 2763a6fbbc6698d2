// Tells a package's build for Node that cannot work in an enclave from one that merely imports `fs`, as most do.
import { readFileSync } from "node:fs";
import { isAddonFile, isAddonLoader } from "./native-addons.js";

const READS_FILES = /\breadFile(Sync)?\b/;
const FINDS_OWN_FOLDER = /\b__dirname\b|\bimport\.meta\.(url|dirname)\b|\brequire\.resolve\(/;
const REQUEST = /\b(?:require\(|from )["']([^"'\n]+)["']/g;

/** Whether this script seems to read files of its own package, such as fonts or WebAssembly, or loads an addon. */
export function isMachineBound(path: string): boolean {
  if (!/\.[cm]?js$/.test(path)) return isAddonFile(path);
  const text = readFileSync(path, "latin1");
  if (READS_FILES.test(text) && FINDS_OWN_FOLDER.test(text)) return true;
  return [...text.matchAll(REQUEST)].some(([, request = ""]) => isAddonFile(request) || isAddonLoader(request));
}
