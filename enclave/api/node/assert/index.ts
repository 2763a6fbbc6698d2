import { codedError, invalidType } from "../errors.js";
import { isDeepEqual } from "../util/deep-equal.js";
import { inspect } from "../util/inspect.js";
import { AssertionError, raise } from "./assertion-error.js";
import { errorAssertions } from "./throws.js";

function ok(actual?: unknown, message?: unknown): void {
  if (!actual) raise({ actual, expected: true, operator: "==", message }, "The expression evaluated to a falsy value");
}

function comparison(operator: string, holds: (actual: unknown, expected: unknown) => boolean) {
  return (...args: unknown[]): void => {
    if (args.length < 2)
      throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
    const [actual, expected, message] = args;
    if (!holds(actual, expected)) raise({ actual, expected, operator, message });
  };
}

function matcher(operator: string, shouldMatch: boolean) {
  return (actual: unknown, expected: unknown, message?: unknown): void => {
    if (!(expected instanceof RegExp)) throw invalidType("regexp", "an instance of RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === shouldMatch) return;
    const verb = shouldMatch ? "did not match" : "was expected to not match";
    raise(
      { actual, expected, operator, message },
      `The input ${verb} the regular expression ${String(expected)}. Input:\n\n${inspect(actual)}\n`,
    );
  };
}

function ifError(actual: unknown): void {
  if (actual === null || actual === undefined) return;
  const { message } = actual as Partial<Error>;
  raise({
    actual,
    expected: null,
    operator: "ifError",
    message: `ifError got unwanted exception: ${message ?? inspect(actual)}`,
  });
}

// eslint-disable-next-line eqeqeq -- the loose rules are defined by it
const isLooselyEqual = (a: unknown, b: unknown) => a == b || Object.is(a, b);

const members = {
  ...errorAssertions,
  AssertionError,
  ok,
  ifError,
  fail: (message?: unknown) => raise({ operator: "fail", message }, "Failed"),
  match: matcher("match", true),
  doesNotMatch: matcher("doesNotMatch", false),
  equal: comparison("==", isLooselyEqual),
  notEqual: comparison("!=", (a, b) => !isLooselyEqual(a, b)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
  deepEqual: comparison("deepEqual", (a, b) => isDeepEqual(a, b, false)),
  notDeepEqual: comparison("notDeepEqual", (a, b) => !isDeepEqual(a, b, false)),
  deepStrictEqual: comparison("deepStrictEqual", (a, b) => isDeepEqual(a, b, true)),
  notDeepStrictEqual: comparison("notDeepStrictEqual", (a, b) => !isDeepEqual(a, b, true)),
};

const strict = Object.assign(ok.bind(undefined), members, {
  equal: members.strictEqual,
  notEqual: members.notStrictEqual,
  deepEqual: members.deepStrictEqual,
  notDeepEqual: members.notDeepStrictEqual,
});
Object.assign(strict, { strict });

export default Object.assign(ok, members, { strict });
