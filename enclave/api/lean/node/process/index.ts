// Only what reads secrets and vars. With no `versions.node`, packages take the paths that they take in a browser.
import { readEnvironment } from "../../../core/manifest.js";
import { warnOnce } from "../../absent.js";

export const process = { env: readEnvironment() };

// Code may only be testing for these, so reading one does not throw.
for (const name of ["cwd", "exit", "hrtime", "memoryUsage", "nextTick", "on", "stderr", "stdout", "uptime"]) {
  const get = () => {
    warnOnce(`process.${name}`);
  };
  const set = (value: unknown) => Reflect.defineProperty(process, name, { value, writable: true });
  Object.defineProperty(process, name, { get, set, configurable: true });
}
