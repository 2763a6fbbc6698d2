import { TfaasError } from "../errors.js";

/** What an enclave under Gramine may use. It is measured, so each size has a measurement of its own. */
export interface EnclaveSize {
  memoryMb: number;
  threads: number;
}

export const ENCLAVE_SIZES = [
  { memoryMb: 2048, threads: 64 },
  { memoryMb: 8192, threads: 128 },
  { memoryMb: 32768, threads: 192 },
] as const satisfies EnclaveSize[];

/** The smallest size that holds this budget. */
export function enclaveSizeFor(memoryMb = 0): EnclaveSize {
  const size = ENCLAVE_SIZES.find((size) => size.memoryMb >= memoryMb);
  if (size) return size;
  const sizes = ENCLAVE_SIZES.map((size) => size.memoryMb).join(", ");
  throw new TfaasError(
    "BAD_INPUT",
    `No enclave holds ${memoryMb} MiB: under Gramine the sizes are ${sizes}. Use a smaller --memory-mb.`,
  );
}
