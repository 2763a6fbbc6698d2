// After `const load = createRequire(import.meta.url)`, bundles what `load("name")` names, as for any `require`.
// webpack's own option for this would remove the variable, and with it every call whose name is computed.
import type { AnyNode } from "acorn";
import { full } from "acorn-walk";
import webpack, { type Compiler } from "webpack";
import { pathOf } from "../entry/script.js";

const PLUGIN = "TfaasCreateRequire";
const MADE_REQUIRE = Symbol("made require");

class MadeRequireDependency extends webpack.dependencies.ModuleDependency {
  override get category(): string {
    return "commonjs";
  }
}

class MadeRequireTemplate extends webpack.dependencies.NullDependency.Template {
  override apply(
    ...[dependency, source, context]: Parameters<
      InstanceType<typeof webpack.dependencies.NullDependency.Template>["apply"]
    >
  ): void {
    const { request, range: [start, end] = [0, 0] } = dependency as MadeRequireDependency;
    const { runtimeTemplate, moduleGraph, chunkGraph, runtimeRequirements } = context;
    const module = moduleGraph.getModule(dependency);
    source.replace(start, end - 1, runtimeTemplate.moduleExports({ module, chunkGraph, request, runtimeRequirements }));
  }
}

export function createRequirePlugin(compiler: Compiler): void {
  compiler.hooks.compilation.tap(PLUGIN, (compilation, { normalModuleFactory }) => {
    compilation.dependencyFactories.set(MadeRequireDependency, normalModuleFactory);
    compilation.dependencyTemplates.set(MadeRequireDependency, new MadeRequireTemplate());
    for (const type of ["javascript/auto", "javascript/esm"] as const) {
      normalModuleFactory.hooks.parser.for(type).tap(PLUGIN, watchParser);
    }
  });
}

function watchParser(parser: webpack.javascript.JavascriptParser): void {
  parser.hooks.preDeclarator.tap(PLUGIN, ({ id, init }) => {
    if (id.type !== "Identifier" || !makesOwnRequire(init as AnyNode | null)) return undefined;
    parser.tagVariable(id.name, MADE_REQUIRE);
    return true;
  });
  parser.hooks.call.for(MADE_REQUIRE).tap(PLUGIN, (call) => {
    const [name] = call.arguments;
    if (name?.type !== "Literal" || typeof name.value !== "string") return undefined;
    const place = { range: call.range, loc: parser.getLocation(call), optional: Boolean(parser.scope.inTry) };
    parser.state.module.addDependency(Object.assign(new MadeRequireDependency(name.value), place));
    return true;
  });
}

function makesOwnRequire(node: AnyNode | null): boolean {
  if (node?.type !== "CallExpression" || !/createRequire(\$?\d+)?$/.test(pathOf(node.callee).at(-1) ?? ""))
    return false;
  // Compilers wrap these in fallbacks and conversions.
  let namesOwnFile = false;
  full(node, (part) => {
    namesOwnFile ||= part.type === "MetaProperty" || (part.type === "Identifier" && part.name === "__filename");
  });
  return namesOwnFile;
}
