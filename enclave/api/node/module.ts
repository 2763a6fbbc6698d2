// A bundle is linked when it is built, so a `require` made at run time finds only Node's own modules.
import { builtinNames, requireBuiltin } from "./builtins.js";
import { codedError, notOffered } from "./errors.js";

const builtinModules = builtinNames().map((name) => (name === "test" || name === "sqlite" ? `node:${name}` : name));
const isBuiltin = (id: string) => builtinModules.includes(id) || builtinModules.includes(id.replace(/^node:/, ""));

function resolve(id: string): string {
  if (isBuiltin(id)) return id;
  throw codedError(Error, "MODULE_NOT_FOUND", `Cannot find module '${id}': a bundled module has no path`);
}

function Module(): never {
  throw notOffered("module.Module", "a function's modules are linked when it is built");
}

export default Object.assign(Module, {
  Module,
  builtinModules,
  isBuiltin,
  createRequire: () => Object.assign((id: string) => requireBuiltin(id), { resolve, cache: {}, extensions: {} }),
});
