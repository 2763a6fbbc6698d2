import { lacks } from "../absent.js";

/** A bundle's `require`. The code is Node's, which packages look for where a module is optional. */
export function requireBuiltin(id: string): never {
  throw Object.assign(new Error(lacks(`The module "${id}"`)), { code: "MODULE_NOT_FOUND" });
}
