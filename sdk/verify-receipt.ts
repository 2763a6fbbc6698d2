import { findPastTrust } from "./past-trust.js";
import { verifyReceiptWith, type VerifiedReceipt, type VerifyReceiptOptions } from "./receipts/verify.js";

/**
 * Verifies a receipt offline: its evidence by the rules of `connect`, its signature, and whatever else `options` give.
 * Rejects with `ATTESTATION_FAILED` and the cause. A failed call has a receipt too, so give `output`, or read `outcome`.
 *
 * @example
 * const { id, hash, mode } = await verifyReceipt(receipt, { input: { income: 52_000 }, output: { approved: true } });
 */
export function verifyReceipt(receipt: unknown, options: VerifyReceiptOptions = {}): Promise<VerifiedReceipt> {
  return verifyReceiptWith(findPastTrust, receipt, options);
}
