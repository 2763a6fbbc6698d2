// `Math.random` for a recorded call. It has an op of its own, so that using it more shifts no key or UUID.
import { op } from "../core/ops.js";

const fill = op<(target: Uint32Array) => void>("fillMathRandom");
const words = new Uint32Array(1024);
let usedCount = words.length;

export function seededRandom(): number {
  if (usedCount === words.length) {
    fill(words);
    usedCount = 0;
  }
  const high = (words[usedCount++] ?? 0) >>> 11;
  return (high * 2 ** 32 + (words[usedCount++] ?? 0)) / 2 ** 53;
}
