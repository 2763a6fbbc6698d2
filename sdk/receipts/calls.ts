// The client's three ways to call with a receipt.
import { callForResponse } from "../calls/http.js";
import { callForOutput, callForValues } from "../calls/values.js";
import type { CallOptions, FetchOptions } from "../remote-function.js";
import type { Receipt } from "./format.js";
import type { ReceiptCaller } from "./receipt-caller.js";

/**
 * What a call with a receipt takes, besides its usual options.
 *
 * @example
 * await client.callWithReceipt("score", input, { nonce: "application-4711" });
 */
export interface ReceiptOptions {
  /** Signed as it is, to show that the call was made for this occasion: up to 128 ASCII characters. Default: random. */
  nonce?: string | undefined;
}

/**
 * A function's values, and after the last of them its receipt.
 *
 * @example
 * const words = client.streamWithReceipt("tell", "owls");
 * for await (const word of words) console.log(word);
 * console.log(words.receipt);
 */
export interface ReceiptStream extends AsyncGenerator<unknown, void> {
  /** Undefined until the stream has ended, and for good if the loop was left early. */
  readonly receipt: Receipt | undefined;
}

export async function callWithReceipt(caller: ReceiptCaller, input: unknown, options: CallOptions) {
  const output = await callForOutput(caller, input, options);
  return { output, receipt: caller.receipt as Receipt };
}

export function streamWithReceipt(open: () => ReceiptCaller, input: unknown, options: CallOptions): ReceiptStream {
  let caller: ReceiptCaller | undefined;
  const values = callForValues(() => (caller = open()), input, options);
  return Object.defineProperty(values, "receipt", { get: () => caller?.receipt }) as ReceiptStream;
}

export async function fetchWithReceipt(caller: ReceiptCaller, host: string, path: string, options: FetchOptions) {
  const streamed = await callForResponse(caller, host, path, options);
  const response = new Response(streamed.body && (await streamed.arrayBuffer()), streamed);
  return { response, receipt: caller.receipt as Receipt };
}
