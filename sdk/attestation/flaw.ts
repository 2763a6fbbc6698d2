/** A failed check of a quote or its collateral. Whoever asked for the check words it as a `TfaasError`. */
export class Flaw extends Error {
  /** `reason` has no capital and no full stop. It never quotes text that a stranger chose. */
  constructor(
    readonly reason: string,
    readonly nextStep?: string,
  ) {
    super(reason);
  }
}

/** Runs a parser, and blames `item` for whatever it throws. */
export function readItem<T>(item: string, read: () => T): T {
  try {
    return read();
  } catch {
    throw new Flaw(`${item} is malformed`);
  }
}
