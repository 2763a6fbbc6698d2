// A lender scores applicants on a machine that it does not own.
//
// In an SGX enclave, the operator can read neither the lender's model nor an applicant's figures. The lender
// cannot read the figures either: this code logs nothing, keeps nothing and throws none of them. An applicant,
// or an auditor who has seen the source, pins its hash, and so knows that no other code gets the input.
import type { Config } from "tfaas";

export const config = { memoryMb: 32, cpuMs: 100 } satisfies Config;

export interface Applicant {
  /** Per year, before tax. */
  income: number;
  debt?: number;
  /** In the last two years. */
  missedPayments?: number;
  yearsEmployed?: number;
}

// The lender's secret: a logistic model of repayment. These weights are made up.
const WEIGHTS = { base: 1.2, logIncome: 1.1, debtToIncome: -2.4, missedPayment: -0.65, yearEmployed: 0.09 };
const REFERENCE_INCOME = 40_000;
const MAX_YEARS_COUNTED = 10;
const MIN_APPROVED_SCORE = 680;

export default function creditScore(applicant: Applicant): { approved: boolean; score: number } {
  const { income, debt = 0, missedPayments = 0, yearsEmployed = 0 } = applicant;
  for (const [field, value] of Object.entries({ income, debt, missedPayments, yearsEmployed })) {
    // The lender may see this message, so it names the field and never the value.
    if (!Number.isFinite(value) || value < 0) throw new RangeError(`${field} must be a number, 0 or more`);
  }

  const countedIncome = Math.max(income, 1);
  const logOdds =
    WEIGHTS.base +
    WEIGHTS.logIncome * Math.log(countedIncome / REFERENCE_INCOME) +
    WEIGHTS.debtToIncome * (debt / countedIncome) +
    WEIGHTS.missedPayment * missedPayments +
    WEIGHTS.yearEmployed * Math.min(yearsEmployed, MAX_YEARS_COUNTED);
  const chanceOfRepaying = 1 / (1 + Math.exp(-logOdds));

  // From 300 to 850. Steps of ten make it take more calls to work out the weights from the answers.
  const score = 300 + 10 * Math.round(55 * chanceOfRepaying);
  return { approved: score >= MIN_APPROVED_SCORE, score };
}
