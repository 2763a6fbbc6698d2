import { TfaasError } from "../errors.js";
import { isBytes, toHex } from "../protocol/bytes.js";
import { checkOptionNames } from "../protocol/options.js";
import { parseCollateral, type QuoteCollateral } from "./collateral.js";
import { appraise } from "./dcap.js";
import { rootOf } from "./endorsements.js";
import { Flaw } from "./flaw.js";
import { INTEL_ROOT } from "./intel-root.js";
import { parseQuote } from "./quote.js";
import { checkTcbAccepted, parseAcceptTcb } from "./tcb-policy.js";
import type { TcbStatus, TcbVerdict } from "./tcb.js";

/**
 * When to judge a quote, and what to accept.
 *
 * @example
 * await verifyQuote(quote, collateral, { at: new Date("2026-12-01"), acceptTcb: ["SWHardeningNeeded"] });
 */
export interface VerifyQuoteOptions {
  /** The time at which all certificates and collateral must be valid. Default: now. */
  at?: Date | undefined;
  /** Statuses to accept besides `UpToDate`. */
  acceptTcb?: readonly TcbStatus[] | undefined;
}

/**
 * What Intel vouches for about an enclave and its platform. Bytes are in hex.
 *
 * @example
 * const { mrenclave, reportData } = await verifyQuote(quote, collateral);
 */
export interface VerifiedQuote extends TcbVerdict {
  readonly mrenclave: string;
  readonly mrsigner: string;
  readonly isvProdId: number;
  readonly isvSvn: number;
  /** A debug enclave is refused. */
  readonly debug: false;
  readonly reportData: string;
}

/**
 * Verifies any SGX enclave's DCAP quote under Intel's root, offline. Rejects with `ATTESTATION_FAILED` unless it is
 * genuine and its TCB status accepted. Which enclave it is, and whether the quote is fresh, is for you to check.
 *
 * @example
 * const { mrenclave } = await verifyQuote(await readFile("quote.bin"), collateral);
 * if (mrenclave !== expected) throw new Error("This is another enclave.");
 */
export async function verifyQuote(
  quote: Uint8Array,
  collateral: QuoteCollateral,
  options: VerifyQuoteOptions = {},
): Promise<VerifiedQuote> {
  if (!isBytes(quote)) throw new TfaasError("BAD_INPUT", "verifyQuote() takes the quote's bytes, as a Uint8Array.");
  checkOptionNames("verifyQuote()", options, ["at", "acceptTcb"], "{ at: new Date() }");
  const at = parseDate(options.at ?? new Date());
  const accepted = parseAcceptTcb(options.acceptTcb);
  const parsedCollateral = parseCollateral(collateral);
  try {
    // A copy, which the caller cannot change between one check and the next.
    const parsed = parseQuote(new Uint8Array(quote));
    if ((await rootOf(parsed.pckChain)) !== INTEL_ROOT) {
      throw new Flaw("the quote is not under Intel's root", "It is emulated or forged.");
    }
    const { verdict } = await appraise(parsed, parsedCollateral, at);
    checkTcbAccepted(verdict, accepted);
    const { mrenclave, mrsigner, isvProdId, isvSvn, reportData } = parsed.report;
    return { mrenclave, mrsigner, isvProdId, isvSvn, debug: false, reportData: toHex(reportData), ...verdict };
  } catch (error) {
    if (!(error instanceof Flaw)) throw error;
    const nextStep = error.nextStep ?? "Get the quote and its collateral again from their source.";
    throw new TfaasError("ATTESTATION_FAILED", `The quote is refused: ${error.reason}. ${nextStep}`);
  }
}

// An invalid date compares as within every period.
function parseDate(at: unknown): Date {
  const time = Object.prototype.toString.call(at) === "[object Date]" ? (at as Date).getTime() : NaN;
  if (!Number.isNaN(time)) return new Date(time);
  throw new TfaasError("BAD_INPUT", `at must be a valid Date, such as new Date("2026-12-01T00:00:00Z").`);
}
