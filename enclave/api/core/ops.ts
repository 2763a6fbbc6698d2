declare const handle: unique symbol;

/** Native state that an op made, and that other ops take. */
export interface Handle<Kind extends string> {
  readonly [handle]: Kind;
}

/** The op of this name in enclave/ops/. `Signature` is the caller's word on what it takes and gives. */
export function op<Signature extends (...args: never[]) => unknown>(name: string): Signature {
  const found = natives.findOp(name);
  if (!found) throw new Error(`There is no op named ${name}`);
  return found as Signature;
}
