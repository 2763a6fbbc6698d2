import webpack, { type Compilation, type Module } from "webpack";
import { compareText } from "../order.js";

/** The modules of Node that static imports lead to from the handler's file. A `require` may never be reached. */
export function nodeModulesAtStart({ entries, moduleGraph }: Compilation): string[] {
  const targetsOf = ({ dependencies }: Pick<Module, "dependencies">) =>
    dependencies.flatMap((dependency) => moduleGraph.getModule(dependency) ?? []);
  // webpack's entry is a stub, which requires the handler's file.
  const reached = new Set([...entries.values()].flatMap(targetsOf).flatMap(targetsOf));
  const names = new Set<string>();
  // The loop also visits what it adds.
  for (const module of reached) {
    if (module instanceof webpack.ExternalModule) names.add(module.userRequest);
    for (const dependency of module.dependencies) {
      const connection = dependency.type.startsWith("harmony") ? moduleGraph.getConnection(dependency) : undefined;
      if (connection?.isActive(undefined) && connection.module) reached.add(connection.module);
    }
  }
  return [...names].sort(compareText);
}
