// Reads values from syntax alone. Whatever would need the code to run is an error.
import type { AnyNode } from "acorn";
import { recursive } from "acorn-walk";
import { fail } from "../problem.js";
import type { Value } from "./exports.js";
import { keyOf, pathOf } from "./script.js";

export function refuse({ node, script }: Value, cause: string, nextStep: string): never {
  fail(cause, nextStep, script.placeOf(node));
}

/** A string, number, boolean or null; undefined for an array or an object. */
export function readPrimitive(value: Value, what: string): unknown {
  const { node } = value;
  if (node.type === "Literal") return node.value;
  if (node.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]?.value.cooked;
  if (node.type === "UnaryExpression" && node.operator === "-" && node.argument.type === "Literal") {
    return -Number(node.argument.value);
  }
  if (node.type === "ObjectExpression" || node.type === "ArrayExpression") return undefined;
  refuseComputed(value, what);
}

/** Each entry has the place of its key, and its value. */
export function readEntries(value: Value, what: string): Map<string, { key: Value; value: Value }> {
  const { node, script } = value;
  if (node.type !== "ObjectExpression") {
    readPrimitive(value, what);
    refuse(value, `${what} must be an object`, "Write it as { key: value }.");
  }
  const entries = new Map<string, { key: Value; value: Value }>();
  for (const property of node.properties) {
    const name = keyOf(property);
    const key = { node: property, script };
    if (name === undefined || property.type !== "Property") refuseComputed(key, what);
    if (entries.has(name)) refuse(key, `${what} has "${name}" twice`, "Remove one of them.");
    entries.set(name, { key, value: { node: property.value, script } });
  }
  return entries;
}

export function readStrings(list: Value, what: string): { text: string; value: Value }[] {
  const { node, script } = list;
  const refuseKind = (value: Value) => refuse(value, `${what} must be an array of strings`, `Write it as ["..."].`);
  if (node.type !== "ArrayExpression") {
    readPrimitive(list, what);
    return refuseKind(list);
  }
  return node.elements.map((element) => {
    const value = { node: element ?? node, script };
    const text = readPrimitive(value, what);
    return typeof text === "string" ? { text, value } : refuseKind(value);
  });
}

/** A change such as `config.public = true` would otherwise be silently ignored. */
export function refuseLaterChanges({ node: object, script }: Value, what: string): void {
  const check = (target: AnyNode, node: AnyNode) => {
    if (script.bindings.get(pathOf(target)[0] ?? "") === object) refuseComputed({ node, script }, what);
  };
  recursive(script.program, undefined, {
    Function: () => undefined,
    AssignmentExpression: (node) => check(node.left, node),
    UpdateExpression: (node) => check(node.argument, node),
    CallExpression: (node) => {
      const [target] = node.arguments;
      const callee = pathOf(node.callee);
      if (target && callee.join(".") === "Object.assign") check(target, node);
      if (/^(push|pop|shift|unshift|splice|fill)$/.test(callee.at(-1) ?? "")) check(node.callee, node);
    },
  });
}

function refuseComputed(value: Value, what: string): never {
  refuse(
    value,
    `${what} must be a literal, as it is read without running the code`,
    "Write the value out in place, with no variables, calls, arithmetic or later changes.",
  );
}
