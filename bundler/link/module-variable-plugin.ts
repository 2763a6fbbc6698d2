// Emscripten's wrappers set `module = undefined`, and later test `typeof module`, which webpack would take as fixed.
import type { Compiler } from "webpack";

const PLUGIN = "TfaasModuleVariable";

/** Once a script assigns to `module`, leaves the rest of that scope's uses as they are written. */
export function moduleVariablePlugin(compiler: Compiler): void {
  compiler.hooks.normalModuleFactory.tap(PLUGIN, ({ hooks }) => {
    hooks.parser.for("javascript/auto").tap(PLUGIN, (parser) => {
      parser.hooks.assign.for("module").tap(PLUGIN, () => {
        parser.defineVariable("module");
      });
    });
  });
}
