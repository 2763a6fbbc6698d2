import { codedError, expectFunction, invalidType } from "../errors.js";
import { isDeepEqual } from "../util/deep-equal.js";
import { inspect } from "../util/inspect.js";
import { raise } from "./assertion-error.js";

/** Undefined if nothing was thrown. */
type Outcome = { error: unknown } | undefined;

function attempt(action: unknown): Outcome {
  expectFunction(action, "fn");
  try {
    action();
    return undefined;
  } catch (error) {
    return { error };
  }
}

async function settle(source: unknown): Promise<Outcome> {
  const promise = (typeof source === "function" ? (source as () => unknown)() : source) as
    Partial<Promise<unknown>> | undefined;
  if (typeof promise?.then === "function")
    return promise.then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
  if (typeof source !== "function") throw invalidType("promiseFn", "a function or a Promise", source);
  throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", 'Expected the "promiseFn" function to return a Promise');
}

function matches(error: unknown, expected: unknown): boolean {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return true;
    const isErrorClass = expected === Error || expected.prototype instanceof Error;
    return !isErrorClass && expected.call({}, error) === true;
  }
  if (typeof expected !== "object" || expected === null)
    throw invalidType("error", "a function, a RegExp or an object", expected);
  if (typeof error !== "object" || error === null) return false;
  return [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])].every((key) => {
    const [found, wanted] = [Reflect.get(error, key) as unknown, Reflect.get(expected, key) as unknown];
    if (typeof found === "string" && wanted instanceof RegExp) return wanted.test(found);
    return key in error && isDeepEqual(found, wanted, true);
  });
}

function expectError(operator: string, noun: string, outcome: Outcome, expected: unknown, message: unknown): void {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (!outcome) {
    const name = (expected as Partial<Error> | undefined)?.name;
    const detail = `${name ? ` (${name})` : ""}${typeof message === "string" ? `: ${message}` : "."}`;
    raise({ expected, operator, message: `Missing expected ${noun}${detail}` });
  }
  if (expected === undefined || expected === null || matches(outcome.error, expected)) return;
  raise(
    { actual: outcome.error, expected, operator, message },
    `The ${noun} does not match ${inspect(expected)}:\n\n${inspect(outcome.error)}`,
  );
}

function expectNoError(operator: string, noun: string, outcome: Outcome, expected: unknown, message: unknown): void {
  if (!outcome) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (expected && !matches(outcome.error, expected)) throw outcome.error;
  const detail = `${typeof message === "string" ? `: ${message}` : "."}\nActual message: "${String((outcome.error as Partial<Error> | undefined)?.message)}"`;
  raise({ actual: outcome.error, expected, operator, message: `Got unwanted ${noun}${detail}` });
}

export const errorAssertions = {
  throws(action: unknown, expected?: unknown, message?: unknown): void {
    expectError("throws", "exception", attempt(action), expected, message);
  },
  doesNotThrow(action: unknown, expected?: unknown, message?: unknown): void {
    expectNoError("doesNotThrow", "exception", attempt(action), expected, message);
  },
  async rejects(source: unknown, expected?: unknown, message?: unknown): Promise<void> {
    expectError("rejects", "rejection", await settle(source), expected, message);
  },
  async doesNotReject(source: unknown, expected?: unknown, message?: unknown): Promise<void> {
    expectNoError("doesNotReject", "rejection", await settle(source), expected, message);
  },
};
