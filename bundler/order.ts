/** Orders by UTF-8 bytes, as the enclave does, whatever the machine's locale. */
export function compareText(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
