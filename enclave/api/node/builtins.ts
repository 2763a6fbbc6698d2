/** What a bundle's `require` gives. */
export function requireBuiltin(id: string): unknown {
  throw new Error(`Cannot find module "${id}": it is not in the function's bundle`);
}
