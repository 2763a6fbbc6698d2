import type { Config } from "tfaas";

// It names no egress and logs nothing, so only the price leaves the enclave.
export const config = { public: true } satisfies Config;

export interface Answers {
  name: string;
  age: number;
  smokes: boolean;
  conditions: string[];
}

const LOADINGS = new Map([
  ["diabetes", 0.5],
  ["heart", 0.9],
  ["cancer", 0.7],
  ["depression", 0.2],
]);

/** The monthly price of 250,000 of life cover. The figures are made up. */
export default function ({ name, age, smokes, conditions }: Answers) {
  if (!Number.isInteger(age) || age < 18 || age > 70) reject("We can only quote for ages 18 to 70.");
  if (!Array.isArray(conditions)) reject("The conditions must be a list.");
  const loading = conditions.reduce((sum, condition) => sum + (LOADINGS.get(condition) ?? 0), smokes ? 1 : 0);
  return { name, monthlyPrice: Math.round(8 * 1.06 ** (age - 18) * (1 + loading)) };
}

function reject(message: string): never {
  throw Object.assign(new Error(message), { expose: true });
}
