import { existsSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { TfaasError } from "../sdk/errors.js";

/** A relative path is tried from the file that called `callee`, as an import is, and then from the working directory. */
export function locateHandler(file: string | URL, callee: (...args: never[]) => unknown): string {
  const path = pathOf(String(file));
  if (isAbsolute(path)) return path;
  const caller = pathOf(callerOf(callee) ?? "");
  const folders = new Set([...(isAbsolute(caller) ? [dirname(caller)] : []), process.cwd()]);
  const found = [...folders].map((folder) => resolve(folder, path)).find((candidate) => existsSync(candidate));
  if (found !== undefined) return found;
  const message = `There is no "${path}" in ${[...folders].join(" or ")}. Give the handler's path, with its extension.`;
  throw new TfaasError("BUILD_FAILED", message);
}

const pathOf = (name: string): string => (name.startsWith("file:") ? fileURLToPath(name) : name);

function callerOf(callee: (...args: never[]) => unknown): string | undefined {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is only put back.
  const { prepareStackTrace, stackTraceLimit } = Error;
  // Each test runner prints stacks in its own way.
  Error.prepareStackTrace = (_error, sites) => sites.map((site) => site.getFileName()).find(Boolean);
  Error.stackTraceLimit = 3;
  try {
    const trace: { stack?: string } = {};
    Error.captureStackTrace(trace, callee);
    return trace.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
