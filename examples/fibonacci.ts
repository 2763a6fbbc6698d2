// The nth Fibonacci number, exactly. It is returned as text, since JSON has no big integers.
export default function fibonacci({ n }: { n: number }): { n: number; value: string } {
  if (!Number.isInteger(n) || n < 0) throw new RangeError("n must be a whole number, 0 or more");
  let [current, next] = [0n, 1n];
  for (let step = 0; step < n; step++) [current, next] = [next, current + next];
  return { n, value: current.toString() };
}
