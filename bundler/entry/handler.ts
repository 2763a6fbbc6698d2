// Fails the build of a function that the enclave would never call.
import type { AnyNode } from "acorn";
import { fail } from "../problem.js";
import type { Exports, Value } from "./exports.js";
import { keyOf, pathOf, type Script } from "./script.js";

/** In the order in which the enclave looks, after `module.exports` itself. */
const HANDLER_EXPORTS = ["default", "handler", "main"];
const WORKER_METHODS = ["fetch", "scheduled"];
const NEVER_CALLABLE = /^(Literal|TemplateLiteral|Class\w+|(Object|Array|Binary|Unary)Expression)$/;

const EXPORT_A_FUNCTION = "Write `export default function (input, ctx) { ... }`. See docs/functions.md.";

interface Candidate extends Value {
  name: string;
}

/** Gives the code to add to the end of the handler's file: an export, if OpenWhisk's `main` has none. */
export function checkHandler({ script, named, whole, open }: Exports): string {
  const candidates: Candidate[] = whole ? [{ ...whole, name: "module.exports" }] : [];
  for (const name of HANDLER_EXPORTS) {
    const value = named.get(name);
    if (value) candidates.push({ ...value, name });
  }
  candidates.forEach(refuseWorker);

  const [handler, ...others] = candidates.filter(({ node }) => mayBeCallable(node));
  if (handler) {
    refuseGenerator(handler);
    const hidden = isFunction(handler.node) && others.find(({ node }) => isFunction(node) && node !== handler.node);
    if (!hidden) return "";
    fail(
      `"${hidden.name}" would never be called, as "${handler.name}" is exported too`,
      "Export one handler from each file.",
      hidden.script.placeOf(hidden.node),
    );
  }

  const main = script.bindings.get("main");
  if (main && mayBeCallable(main) && !named.has("main")) {
    refuseGenerator({ node: main, script });
    return script.isModule ? "\nexport { main };" : "\n;module.exports.main = main;";
  }

  // A plain object in `module.exports` only holds the exports.
  const wrong = candidates.findLast(({ node }) => node !== whole?.node || node.type !== "ObjectExpression");
  if (wrong) {
    const hint = wrong.node.type === "NewExpression" ? "; this version of tfaas does not run fetch handlers" : "";
    fail(`the export "${wrong.name}" is not a function${hint}`, EXPORT_A_FUNCTION, wrong.script.placeOf(wrong.node));
  }
  if (open) return "";
  refuseMixedExports(script);
  const found = [...named.keys()].filter((name) => name !== "__esModule").map((name) => `"${name}"`);
  fail(
    `no handler is exported: expected "default", "handler" or "main", and found ${found.join(", ") || "nothing"}`,
    EXPORT_A_FUNCTION,
    { file: script.file.label, line: 1 },
  );
}

function isFunction(node: AnyNode): boolean {
  return node.type.includes("Function");
}

function mayBeCallable(node: AnyNode): boolean {
  if (node.type === "NewExpression") return ["Proxy", "Function"].includes(pathOf(node.callee).join("."));
  return !NEVER_CALLABLE.test(node.type);
}

function refuseWorker({ node, script }: Value): void {
  if (node.type !== "ObjectExpression") return;
  const method = node.properties.map(keyOf).find((key) => key && WORKER_METHODS.includes(key));
  if (method) fail(`this version of tfaas does not run ${method} handlers`, EXPORT_A_FUNCTION, script.placeOf(node));
}

function refuseGenerator({ node, script }: Value): void {
  if (!("generator" in node && node.generator)) return;
  fail("this version of tfaas does not run generators", "Return the values in an array.", script.placeOf(node));
}

function refuseMixedExports(script: Script): void {
  if (!script.isModule) return;
  for (const node of script.program.body) {
    if (node.type !== "ExpressionStatement" || node.expression.type !== "AssignmentExpression") continue;
    if (!/^(module\.)?exports\b/.test(pathOf(node.expression.left).join("."))) continue;
    const cause = "CommonJS exports do not work in a file with import, export or top-level await";
    fail(cause, EXPORT_A_FUNCTION, script.placeOf(node));
  }
}
