import { notOffered } from "../errors.js";
import { nextTick } from "../process/next-tick.js";

/** A function or a class that fails with the reason, in the way that its caller expects an error. */
export function refuser(module: string, member: string, reason: string): (...args: unknown[]) => unknown {
  const isFileCall = module.startsWith("fs");
  function refuse(...args: unknown[]): unknown {
    const error = notOffered(`${module}.${member}`, reason);
    // A package that looks for an optional file goes on without it at this code alone.
    if (isFileCall) error.code = "ENOENT";
    if (module.endsWith("/promises") && /^[a-z]/.test(member)) return Promise.reject(error);
    if (isFileCall && !member.includes("watch") && typeof args.at(-1) === "function")
      return nextTick(args.at(-1), error);
    throw error;
  }
  if (member.startsWith("realpath")) Object.assign(refuse, { native: refuse });
  return Object.defineProperty(refuse, "name", { value: member });
}
