import { TfaasError } from "../errors.js";
import { parseFunctionId, type FunctionId } from "../protocol/names.js";
import type { FunctionPins } from "./format.js";

/** A bare name is one of `ownProvider`'s, unless the lock lists that name only under another provider. */
export function resolveFunction(nameOrId: string, ownProvider: string, pins: FunctionPins): FunctionId {
  const id = parseFunctionId(nameOrId, ownProvider);
  if (nameOrId === id.text || pins[id.text]) return id;
  const [first, ...others] = Object.keys(pins).filter((pinned) => pinned.endsWith(`/${id.name}`));
  if (first === undefined) return id;
  if (others.length === 0) return parseFunctionId(first, ownProvider);
  const ids = [first, ...others].join(" and ");
  throw new TfaasError("BAD_INPUT", `The lock lists "${id.name}" as ${ids}. Give the id of the one that you mean.`);
}
