/** Gives what `action` gives, or the name and Node's code of what it throws or rejects with. */
export function coded(action: () => unknown): unknown {
  const describe = (error: Error & { code?: string }) => `${error.name} ${error.code}`;
  try {
    const result = action();
    return result instanceof Promise ? result.catch(describe) : result;
  } catch (error) {
    return describe(error as Error);
  }
}
