// Fails the build of a function that the enclave would never call.
import type { AnyNode } from "acorn";
import { fail } from "../problem.js";
import type { Exports, Value } from "./exports.js";
import { keyOf, pathOf, type Script } from "./script.js";

/** In the order in which the enclave looks, after `module.exports` itself. */
const HANDLER_EXPORTS = ["default", "handler", "main"];
const NEVER_CALLABLE = /^(Literal|TemplateLiteral|Class\w+|(Object|Array|Binary|Unary)Expression)$/;

const EXPORT_A_FUNCTION =
  "Write `export default function (input, ctx) { ... }` or `export default { fetch }`. See docs/functions.md.";

interface Candidate extends Value {
  name: string;
}

export interface CheckedHandler {
  /** Code to add to the end of the handler's file: an export, if OpenWhisk's `main` has none. */
  entryFooter?: string;
  /** True only where that shows without running it. */
  isFetchHandler?: boolean;
}

export function checkHandler({ script, named, whole, open }: Exports, hasCrons: boolean): CheckedHandler {
  const candidates: Candidate[] = whole ? [{ ...whole, name: "module.exports" }] : [];
  for (const name of HANDLER_EXPORTS) {
    const value = named.get(name);
    if (value) candidates.push({ ...value, name });
  }
  const scheduled = named.get("scheduled") ?? candidates.find(({ node }) => keysOf(node).includes("scheduled"));
  if (hasCrons && !scheduled && !open && !candidates.some(mayHideScheduled)) {
    fail(
      'config.crons has no "scheduled" handler to run',
      "Write `export default { scheduled(controller, env, ctx) { ... } }`. See docs/schedules.md.",
      { file: script.file.label, line: 1 },
    );
  }

  const [handler, ...others] = candidates.filter((each) => mayBeCallable(each.node) || mayServeFetch(each, named));
  if (handler) {
    const isCertain = ({ node }: Value) => isFunction(node) || keysOf(node).includes("fetch");
    const hidden = isCertain(handler) && others.find((each) => isCertain(each) && each.node !== handler.node);
    if (!hidden) return { isFetchHandler: !mayBeCallable(handler.node) && mustServeFetch(handler, hasCrons) };
    fail(
      `"${hidden.name}" would never be called, as "${handler.name}" is exported too`,
      "Export one handler from each file.",
      hidden.script.placeOf(hidden.node),
    );
  }

  const main = script.bindings.get("main");
  if (main && mayBeCallable(main) && !named.has("main")) {
    return { entryFooter: script.isModule ? "\nexport { main };" : "\n;module.exports.main = main;" };
  }

  if (scheduled && hasCrons) return {};
  if (scheduled) {
    const nextStep = 'Add `export const config = { crons: ["0 * * * *"] }`, or export another handler too.';
    fail(
      '"scheduled" would never be called, as config has no crons',
      nextStep,
      scheduled.script.placeOf(scheduled.node),
    );
  }

  // A plain object in `module.exports` only holds the exports.
  const wrong = candidates.findLast(({ node }) => node !== whole?.node || node.type !== "ObjectExpression");
  if (wrong) {
    const hint = wrong.name === "default" ? `, nor an object with "fetch"` : "";
    fail(`the export "${wrong.name}" is not a function${hint}`, EXPORT_A_FUNCTION, wrong.script.placeOf(wrong.node));
  }
  if (open || (!script.isModule && named.has("fetch"))) return {};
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

/** An app object, such as Hono's, or a literal that has `fetch` or may get it from a spread. */
function mayServeFetch({ name, node }: Candidate, named: Exports["named"]): boolean {
  // `module.exports` may be given its `fetch` afterwards.
  if (name === "module.exports" && named.has("fetch")) return true;
  if (node.type === "NewExpression") return name === "default" || name === "module.exports";
  return keysOf(node).some((key) => name === "default" && (key === "fetch" || key === undefined));
}

/** With crons, an instance of a class may have `scheduled` alone. */
function mustServeFetch({ name, node }: Candidate, hasCrons: boolean): boolean {
  return name === "default" && (node.type === "NewExpression" ? !hasCrons : keysOf(node).includes("fetch"));
}

/** Undefined stands for a spread or a computed key. */
function keysOf(node: AnyNode): (string | undefined)[] {
  return node.type === "ObjectExpression" ? node.properties.map(keyOf) : [];
}

/** Whether only running the code would tell. */
function mayHideScheduled({ name, node }: Candidate): boolean {
  if (name !== "default" && name !== "module.exports") return false;
  return node.type === "ObjectExpression" ? keysOf(node).includes(undefined) : !isFunction(node);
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
