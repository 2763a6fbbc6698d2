// Node's errors, which packages tell apart by `code`.

export type CodedError = Error & { code: string };

export function codedError(Kind: new (message: string) => Error, code: string, message: string): CodedError {
  return Object.assign(new Kind(message), { code });
}

/** `expected` reads on from "must be", as in "of type string". */
export function invalidType(name: string, expected: string, value: unknown): CodedError {
  const message = `The "${name}" argument must be ${expected}. Received ${describe(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

export function invalidValue(name: string, value: unknown, reason = "is invalid"): CodedError {
  const message = `The argument '${name}' ${reason}. Received ${describe(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

export function outOfRange(name: string, range: string, value: number | bigint): CodedError {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${value}`;
  return codedError(RangeError, "ERR_OUT_OF_RANGE", message);
}

export function notOffered(what: string, reason: string): CodedError {
  return codedError(Error, "ERR_NOT_OFFERED", `${what} is not offered: ${reason}. See docs/compatibility.md.`);
}

export function abortError(signal: { reason: unknown }): CodedError {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

export function expectString(value: unknown, name: string): asserts value is string {
  if (typeof value !== "string") throw invalidType(name, "of type string", value);
}

export function expectNumber(value: unknown, name: string): asserts value is number {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
}

export function expectFunction(value: unknown, name: string): asserts value is (...args: unknown[]) => unknown {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

export function expectInteger(
  value: unknown,
  name: string,
  min = 0,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  expectNumber(value, name);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} and <= ${max}`, value);
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object")
    return `an instance of ${(value.constructor as { name: string } | undefined)?.name ?? "Object"}`;
  if (typeof value === "string") return `type string ('${value.length > 28 ? `${value.slice(0, 25)}...` : value}')`;
  return `type ${typeof value} (${(value as number).toString()})`;
}
