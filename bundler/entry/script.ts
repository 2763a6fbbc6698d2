// A parsed file, with its types stripped, and what its top-level names stand for.
import { parse, type AnyNode, type Options, type Program } from "acorn";
import { recursive, simple } from "acorn-walk";
import { reasonOf } from "../../sdk/errors.js";
import { fail, type Place } from "../problem.js";
import type { SourceFile } from "../source/project.js";
import type { Sources } from "../source/sources.js";

export class Script {
  readonly program: Program;
  /** Each name's declaration or initial value; or the assignment, if there is a later one. */
  readonly bindings = new Map<string, AnyNode>();
  readonly imports = new Map<string, { request: string; name: string }>();

  constructor(
    readonly file: SourceFile,
    readonly sources: Sources,
  ) {
    this.program = this.parse(sources.load(file, "script").code);
    for (const statement of this.program.body) this.declare(statement);
    recursive(this.program, undefined, {
      Function: () => undefined,
      AssignmentExpression: (node) => {
        if (node.left.type === "Identifier") this.bindings.set(node.left.name, node);
      },
    });
  }

  get isModule(): boolean {
    const { program } = this;
    if (program.body.some(({ type }) => /^(Import|Export)/.test(type))) return true;
    let found = false;
    recursive(program, undefined, { Function: () => undefined, AwaitExpression: () => (found = true) });
    simple(program, { MetaProperty: ({ meta }) => (found ||= meta.name === "import") });
    return found;
  }

  placeOf(node: AnyNode): Place {
    return node.loc ? this.sources.placeOf(this.file, node.loc.start) : { file: this.file.label };
  }

  private parse(code: string): Program {
    const options: Options = { ecmaVersion: "latest", locations: true, allowReturnOutsideFunction: true };
    const mayBeModule = /^(import|export)\b|\bimport\.meta\b/m.test(code);
    try {
      return parse(code, {
        ...options,
        sourceType: mayBeModule ? "module" : "script",
        allowAwaitOutsideFunction: true,
      });
    } catch (error) {
      const { loc } = error as { loc: { line: number; column: number } };
      const reason = reasonOf(error).replace(/ \(\d+:\d+\)$/, "");
      fail(`syntax error: ${reason}`, "Fix the file, and build again.", this.sources.placeOf(this.file, loc));
    }
  }

  private declare(node: AnyNode): void {
    if (node.type === "ExportNamedDeclaration" || node.type === "ExportDefaultDeclaration") {
      if (node.declaration) this.declare(node.declaration);
    } else if (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") {
      if (node.id) this.bindings.set(node.id.name, node);
    } else if (node.type === "VariableDeclaration") {
      for (const declarator of node.declarations) {
        const value = (declarator.id.type === "Identifier" && declarator.init) || declarator;
        for (const name of namesIn(declarator.id)) this.bindings.set(name, value);
      }
    } else if (node.type === "ImportDeclaration") {
      for (const specifier of node.specifiers) {
        if (specifier.type === "ImportNamespaceSpecifier") continue;
        const name = specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : "default";
        this.imports.set(specifier.local.name, { request: String(node.source.value), name });
      }
    }
  }
}

/** The names that a pattern such as `{ a, b: [c] }` declares. */
export function namesIn(pattern: AnyNode | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap(namesIn);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "Property":
      return namesIn(pattern.value);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

export function nameOf(node: AnyNode): string {
  if (node.type === "Identifier") return node.name;
  return node.type === "Literal" ? String(node.value) : "";
}

/** The key of a property or of a member access, unless it is computed at run time. */
export function keyOf(node: AnyNode): string | undefined {
  if (node.type !== "Property" && node.type !== "MemberExpression") return undefined;
  const key = node.type === "Property" ? node.key : node.property;
  return node.computed && key.type !== "Literal" ? undefined : nameOf(key);
}

/** `["module", "exports"]` for `module.exports`; empty for anything but a chain of names. */
export function pathOf(node: AnyNode): string[] {
  if (node.type === "Identifier") return [node.name];
  if (node.type !== "MemberExpression") return [];
  const object = pathOf(node.object);
  return object.length > 0 ? [...object, keyOf(node) ?? ""] : [];
}
