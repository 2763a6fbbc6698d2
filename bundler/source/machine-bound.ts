// Tells a package's build for Node that cannot work in an enclave from one that merely imports `fs`, as most do.
import { readFileSync } from "node:fs";
import { isAddonFile, isAddonLoader } from "./native-addons.js";

const FILE_READ = /\breadFile(Sync)?\b[^;\n]{0,200}/g;
const FINDS_OWN_FOLDER = /\b__dirname\b|\bimport\.meta\.(url|dirname)\b|\brequire\.resolve\(/;
const REQUEST = /\b(?:require\(|from )["']([^"'\n]+)["']/g;

/** Whether this script seems to read files of its own package, such as fonts or WebAssembly, or loads an addon. */
export function isMachineBound(path: string): boolean {
  if (!/\.[cm]?js$/.test(path)) return isAddonFile(path);
  const text = readFileSync(path, "latin1");
  const reads: string[] = text.match(FILE_READ) ?? [];
  // Loaders of WebAssembly work out its path far from where they read it.
  const suspects = reads.length > 0 && text.includes(".wasm") ? [text] : reads;
  if (suspects.some((code) => FINDS_OWN_FOLDER.test(code))) return true;
  return [...text.matchAll(REQUEST)].some(([, request = ""]) => isAddonFile(request) || isAddonLoader(request));
}
