// Base64 (RFC 4648) in plain JavaScript: the work that the base64 example measures.
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const VALUES = Int8Array.from({ length: 128 }, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

export function encodeBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 3) {
    const group = ((bytes[at] ?? 0) << 16) | ((bytes[at + 1] ?? 0) << 8) | (bytes[at + 2] ?? 0);
    text += DIGITS.charAt(group >> 18) + DIGITS.charAt((group >> 12) & 63);
    text += at + 1 < bytes.length ? DIGITS.charAt((group >> 6) & 63) : "=";
    text += at + 2 < bytes.length ? DIGITS.charAt(group & 63) : "=";
  }
  return text;
}

/** Padding is optional, and white space, as in the lines that `base64` prints, is skipped. */
export function decodeBase64(text: string): Uint8Array {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  if (digits.length % 4 === 1) throw new SyntaxError("this is not base64: it is cut short");
  const bytes = new Uint8Array((digits.length * 3) >> 2);
  for (let read = 0, written = 0, bits = 0; read < digits.length; read++) {
    const value = VALUES[digits.charCodeAt(read)] ?? -1;
    if (value < 0) throw new SyntaxError(`this is not base64: see digit ${read + 1}`);
    bits = (bits << 6) | value;
    if (read % 4 !== 0) bytes[written++] = bits >> (6 - 2 * (read % 4));
  }
  return bytes;
}
