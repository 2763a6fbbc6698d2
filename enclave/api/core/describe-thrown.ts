// Short enough for the engine's 64 KiB, at three bytes a character.
const maxLength = 16_000;

/** Anything can be thrown, and looking at it can throw again. */
export function describeThrown(thrown: unknown): { message: string; stack: string } {
  try {
    if (thrown instanceof Error) {
      const heading = `${thrown.name}: ${thrown.message}`;
      return { message: heading.slice(0, maxLength), stack: shorten(String(thrown.stack)) };
    }
    // eslint-disable-next-line @typescript-eslint/no-base-to-string -- it is no object
    const text = typeof thrown === "object" ? JSON.stringify(thrown) : String(thrown);
    return { message: text.slice(0, maxLength), stack: "" };
  } catch {
    return { message: "The handler threw a value that cannot be shown", stack: "" };
  }
}

// The frames are at the end, and the message is sent on its own.
function shorten(stack: string): string {
  return stack.length > maxLength ? stack.slice(-maxLength) : stack;
}
