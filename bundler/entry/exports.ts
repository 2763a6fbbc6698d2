// What the handler's file exports, as far as can be told without running it.
import type { AnyNode, AssignmentExpression } from "acorn";
import { simple } from "acorn-walk";
import { ProblemError } from "../problem.js";
import type { SourceFile } from "../source/project.js";
import type { ImportKind } from "../source/resolver.js";
import { formatOf, type Sources } from "../source/sources.js";
import { keyOf, nameOf, namesIn, pathOf, Script } from "./script.js";

/** An exported expression, after following names and imports to where it is written. */
export interface Value {
  node: AnyNode;
  script: Script;
}

export interface Exports {
  script: Script;
  named: Map<string, Value>;
  /** What CommonJS assigned to `module.exports` itself. */
  whole?: Value | undefined;
  /** Whether there may be further exports, whose names only running the code would show. */
  open: boolean;
}

export function readExports(sources: Sources): Exports {
  return new ExportsReader(sources).read(sources.entry);
}

class ExportsReader {
  private readonly known = new Map<string, Exports>();

  constructor(private readonly sources: Sources) {}

  read(file: SourceFile): Exports {
    const known = this.known.get(file.id);
    if (known) return known;
    const exports: Exports = { script: new Script(file, this.sources), named: new Map(), open: false };
    // Recorded before it is filled, so that a cycle of imports ends.
    this.known.set(file.id, exports);
    if (exports.script.isModule) {
      for (const statement of exports.script.program.body) this.readModuleStatement(exports, statement);
    } else {
      this.readCommonJs(exports);
    }
    return exports;
  }

  private readModuleStatement(exports: Exports, node: AnyNode): void {
    const { script, named } = exports;
    if (node.type === "ExportDefaultDeclaration") {
      named.set("default", this.follow(script, node.declaration));
    } else if (node.type === "ExportAllDeclaration" && node.exported) {
      named.set(nameOf(node.exported), { node, script });
    } else if (node.type === "ExportAllDeclaration") {
      const other = this.readImported(script, String(node.source.value), "import");
      exports.open ||= !other || other.open;
      for (const [name, value] of other?.named ?? []) {
        if (name !== "default" && !named.has(name)) named.set(name, value);
      }
    } else if (node.type === "ExportNamedDeclaration") {
      const { declaration, source } = node;
      const ids = declaration?.type === "VariableDeclaration" ? declaration.declarations : [declaration];
      for (const name of ids.flatMap((each) => namesIn(each?.id ?? null))) {
        named.set(name, this.follow(script, script.bindings.get(name) ?? node));
      }
      for (const { local, exported } of node.specifiers) {
        const value = source
          ? this.readImported(script, String(source.value), "import")?.named.get(nameOf(local))
          : this.follow(script, local);
        named.set(nameOf(exported), value ?? { node, script });
      }
    }
  }

  private readCommonJs(exports: Exports): void {
    const { script, named } = exports;
    const unconditional = topLevelAssignments(script);
    const aliases = new Set<string>();
    const assignments: AssignmentExpression[] = [];
    simple(script.program, {
      AssignmentExpression: (node) => assignments.push(node),
      CallExpression: (node) => {
        const [target, ...rest] = node.arguments;
        if (!target || exportPath(target)?.length !== 0) return;
        const callee = pathOf(node.callee).join(".");
        if (callee === "Object.assign") rest.forEach((part) => this.spread(exports, part));
        else if (callee === "Object.defineProperty" && rest[0]) named.set(nameOf(rest[0]), { node, script });
        else exports.open = true;
      },
    });

    for (const node of assignments) {
      const path = exportPath(node.left);
      if (!path) continue;
      const value = unconditional.has(node) ? this.follow(script, assignedBy(node)) : { node, script };
      const [name, ...deeper] = path;
      if (name === "") exports.open = true;
      else if (name !== undefined) named.set(name, deeper.length === 0 ? value : { node, script });
      else if (node.left.type !== "Identifier") {
        if (unconditional.has(node)) named.clear();
        exports.whole = value;
        this.spread(exports, value.node, value.script);
        aliases.add(pathOf(assignedBy(node)).join("."));
      }
    }
    // As in `handler.config = {}; module.exports = handler`.
    for (const node of unconditional) {
      const [object = "", name, ...deeper] = pathOf(node.left);
      if (aliases.has(object) && name && deeper.length === 0) named.set(name, this.follow(script, node.right));
    }
  }

  /** Adds the properties of an object to the exports. */
  private spread(exports: Exports, object: AnyNode, from = exports.script): void {
    const { node, script } = this.follow(from, object);
    const call = node.type === "CallExpression" ? node : undefined;
    const callee = call && pathOf(call.callee).join(".");
    if (node.type === "ObjectExpression") {
      for (const property of node.properties) {
        const key = keyOf(property);
        if (property.type === "SpreadElement") this.spread(exports, property.argument, script);
        else if (key === undefined) exports.open = true;
        else
          exports.named.set(
            key,
            property.kind === "init" ? this.follow(script, property.value) : { node: property, script },
          );
      }
    } else if (call && callee === "Object.assign") {
      for (const part of call.arguments) this.spread(exports, part, script);
    } else if (callee === "require" && call?.arguments[0]?.type === "Literal") {
      const other = this.readImported(script, nameOf(call.arguments[0]), "require");
      for (const [name, value] of other?.named ?? []) exports.named.set(name, value);
      exports.open ||= !other || other.open;
      if (exports.whole?.node === node && other) exports.whole = other.whole;
    } else if (!node.type.includes("Function")) {
      exports.open = true;
    }
  }

  private follow(script: Script, start: AnyNode): Value {
    const seen = new Set<AnyNode>();
    let node = start;
    while (node.type === "Identifier" && !seen.has(node)) {
      seen.add(node);
      const imported = script.imports.get(node.name);
      const value = imported && this.readImported(script, imported.request, "import")?.named.get(imported.name);
      if (value) return value;
      node = script.bindings.get(node.name) ?? node;
    }
    return { node, script };
  }

  private readImported(script: Script, request: string, kind: ImportKind): Exports | undefined {
    try {
      const file = this.sources.resolver.resolve(script.file, request, kind);
      return file && "path" in file && formatOf(file.path) === "script" ? this.read(file) : undefined;
    } catch (error) {
      // Linking meets the same problem, and reports it with its import chain.
      if (error instanceof ProblemError) return undefined;
      throw error;
    }
  }
}

/** `["a"]` for `exports.a` or `module.exports.a`; undefined for what is no part of the exports. */
function exportPath(node: AnyNode): string[] | undefined {
  const path = pathOf(node);
  if (path[0] === "module") path.shift();
  return path[0] === "exports" ? path.slice(1) : undefined;
}

function topLevelAssignments(script: Script): Set<AssignmentExpression> {
  const found = new Set<AssignmentExpression>();
  for (const statement of script.program.body) {
    if (statement.type !== "ExpressionStatement") continue;
    for (let node = statement.expression; node.type === "AssignmentExpression"; node = node.right) found.add(node);
  }
  return found;
}

function assignedBy(node: AnyNode): AnyNode {
  return node.type === "AssignmentExpression" ? assignedBy(node.right) : node;
}
