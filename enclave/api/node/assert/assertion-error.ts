import { inspect } from "../util/inspect.js";

export interface Failure {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string | undefined;
}

const headlines: Record<string, string> = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  deepEqual: "Expected values to be loosely deep-equal:",
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notDeepEqual: 'Expected "actual" not to be loosely deep-equal to:',
};

/** Shows both values in full, where Node would show their differences. */
function explain({ actual, expected, operator = "" }: Failure): string {
  const show = (value: unknown) => inspect(value, { depth: 20 });
  const headline = headlines[operator];
  if (!headline) return `${show(actual)} ${operator} ${show(expected)}`;
  return operator.startsWith("not")
    ? `${headline} ${show(actual)}`
    : `${headline}\n\n${show(actual)} !== ${show(expected)}\n`;
}

export class AssertionError extends Error {
  generatedMessage: boolean;
  readonly code = "ERR_ASSERTION";
  readonly actual: unknown;
  readonly expected: unknown;
  readonly operator: string | undefined;

  constructor(failure: Failure) {
    super((failure.message ?? explain(failure)) as string);
    this.generatedMessage = !failure.message;
    this.actual = failure.actual;
    this.expected = failure.expected;
    this.operator = failure.operator;
  }
}
Object.defineProperty(AssertionError.prototype, "name", {
  value: "AssertionError",
  writable: true,
  configurable: true,
});

/** Fails with the caller's message, or with their own error. Without either, `fallback` or the values explain it. */
export function raise(failure: Failure, fallback?: string): never {
  if (failure.message instanceof Error) throw failure.message;
  const error = new AssertionError({ ...failure, message: failure.message ?? fallback });
  error.generatedMessage = !failure.message;
  throw error;
}
