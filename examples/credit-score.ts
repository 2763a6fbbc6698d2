// A lender scores applicants on a machine that it does not own, with a key for a credit bureau's API.
//
// In an SGX enclave, the operator can read neither the lender's model and key nor an applicant's figures. The lender
// cannot read the figures either: this code logs nothing, keeps nothing, and throws or sends none of them. The bureau,
// and through its account the lender, learns only who was looked up. An applicant, or an auditor who has seen the
// source, pins its hash, and so knows that no other code gets the input.
import type { Config, Context } from "tfaas";

export const config = {
  secrets: ["BUREAU_KEY"],
  egress: ["api.bureau.example"],
  memoryMb: 32,
  cpuMs: 1_000,
} satisfies Config;

export interface Applicant {
  /** Per year, before tax. */
  income: number;
  debt?: number;
  /** In the last two years. */
  missedPayments?: number;
  yearsEmployed?: number;
  /** With it, the bureau's figures replace `debt` and `missedPayments`. Without it, nobody is asked. */
  bureauId?: string;
}

// The lender's secret: a logistic model of repayment. These weights are made up.
const WEIGHTS = { base: 1.2, logIncome: 1.1, debtToIncome: -2.4, missedPayment: -0.65, yearEmployed: 0.09 };
const REFERENCE_INCOME = 40_000;
const MAX_YEARS_COUNTED = 10;
const MIN_APPROVED_SCORE = 680;
const BUREAU_TIMEOUT_MS = 10_000;

export default async function creditScore(applicant: Applicant, ctx: Context) {
  const { income, debt = 0, missedPayments = 0, yearsEmployed = 0, bureauId } = { ...applicant };
  const stated = { income, debt, missedPayments, yearsEmployed };
  for (const [field, value] of Object.entries(stated)) {
    // The lender may see this message, so it names the field and never the value.
    if (!isAmount(value)) throw rejection(`${field} must be a number, 0 or more`);
  }
  const report = bureauId === undefined ? undefined : await askBureau(bureauId, ctx);
  const score = scoreOf({ ...stated, ...report });
  return { approved: score >= MIN_APPROVED_SCORE, score, checkedWithBureau: report !== undefined };
}

async function askBureau(bureauId: string, ctx: Context): Promise<{ debt: number; missedPayments: number }> {
  // It goes into a path, under the lender's key.
  if (!/^[\w-]{1,64}$/.test(bureauId)) throw rejection("bureauId must be at most 64 letters, digits and dashes");
  const response = await fetch(`https://api.bureau.example/reports/${bureauId}`, {
    headers: { authorization: `Bearer ${ctx.secrets.BUREAU_KEY}` },
    signal: AbortSignal.timeout(BUREAU_TIMEOUT_MS),
  });
  if (response.status === 404) throw rejection("the bureau has no report for that bureauId");
  if (!response.ok) throw new Error(`the bureau answered ${response.status}`);
  // A parser's error would quote the report.
  const { debt, missedPayments } = Object(await response.json().catch(() => undefined)) as Record<string, unknown>;
  if (!isAmount(debt) || !isAmount(missedPayments)) throw new Error("the bureau's report is malformed");
  return { debt, missedPayments };
}

function scoreOf({ income, debt, missedPayments, yearsEmployed }: Required<Omit<Applicant, "bureauId">>): number {
  const countedIncome = Math.max(income, 1);
  const logOdds =
    WEIGHTS.base +
    WEIGHTS.logIncome * Math.log(countedIncome / REFERENCE_INCOME) +
    WEIGHTS.debtToIncome * (debt / countedIncome) +
    WEIGHTS.missedPayment * missedPayments +
    WEIGHTS.yearEmployed * Math.min(yearsEmployed, MAX_YEARS_COUNTED);
  const chanceOfRepaying = 1 / (1 + Math.exp(-logOdds));
  // From 300 to 850. Steps of ten make it take more calls to work out the weights from the answers.
  return 300 + 10 * Math.round(55 * chanceOfRepaying);
}

const isAmount = (value: unknown): value is number => typeof value === "number" && value >= 0;

/** `expose` shows the message to any caller. Other errors are for the lender alone. */
const rejection = (message: string) => Object.assign(new Error(message), { expose: true });
