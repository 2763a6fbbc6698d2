import type { TfaasError } from "../../sdk/index.js";

/** What `promise` rejects with. Fails the test if it resolves. */
export async function failureOf(promise: Promise<unknown>): Promise<TfaasError> {
  let value: unknown;
  try {
    value = await promise;
  } catch (error) {
    return error as TfaasError;
  }
  throw new Error(`Expected a failure, but got ${JSON.stringify(value)?.slice(0, 200)}`);
}
