// Recognises machine code, which no isolate may load.
import { fail } from "../problem.js";

// These find an addon's file at run time, so the build never sees an import of it.
const ADDON_LOADERS = new Set([
  "@mapbox/node-pre-gyp",
  "bindings",
  "node-gyp-build",
  "node-gyp-build-optional-packages",
  "node-pre-gyp",
]);

export function isAddonLoader(request: string): boolean {
  return ADDON_LOADERS.has(request);
}

export function isAddonFile(path: string): boolean {
  return path.endsWith(".node");
}

export function refuseAddon(request: string): never {
  fail(
    `imports "${request}" to load a native addon, which an enclave cannot run`,
    "Use a pure JavaScript or WebAssembly package instead. See docs/functions.md.",
  );
}
