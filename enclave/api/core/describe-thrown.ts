// Short enough for the engine's 64 KiB, at three bytes a character.
const maxLength = 16_000;
// Causes may form a cycle.
const maxCauses = 8;

/** For the function's owner alone. Anything can be thrown, and looking at it can throw again. */
export function describeThrown(thrown: unknown): { message: string; stack: string } {
  try {
    const causes = causesOf(thrown).map((cause) => `, caused by ${describeCause(cause)}`);
    const message = (headingOf(thrown) + causes.join("")).slice(0, maxLength);
    return { message, stack: thrown instanceof Error ? shorten(String(thrown.stack)) : "" };
  } catch {
    return { message: "The handler threw a value that cannot be shown", stack: "" };
  }
}

function headingOf(thrown: unknown): string {
  if (thrown instanceof Error) return `${thrown.name}: ${thrown.message}`;
  if (typeof thrown === "object") return JSON.stringify(thrown);
  // eslint-disable-next-line @typescript-eslint/no-base-to-string -- what is left is a primitive or a function
  return String(thrown);
}

/** A client library wraps a refused fetch as "Connection error", which alone would not say what to change. */
function causesOf(thrown: unknown): unknown[] {
  const found = new Set([thrown]);
  // The loop also visits what it adds.
  for (const error of found) {
    if (!(error instanceof Error)) continue;
    const gathered: unknown[] = error instanceof AggregateError && Array.isArray(error.errors) ? error.errors : [];
    for (const cause of [error.cause, ...gathered]) {
      if (cause !== undefined && found.size <= maxCauses) found.add(cause);
    }
  }
  return [...found].slice(1);
}

function describeCause(cause: unknown): string {
  try {
    return headingOf(cause);
  } catch {
    return "a value that cannot be shown";
  }
}

// The frames are at the end, and the message is sent on its own.
function shorten(stack: string): string {
  return stack.length > maxLength ? stack.slice(-maxLength) : stack;
}
