// No file can exist below this, so a library finds no configuration, module or root certificate there.
const neutralPrefix = "/dev/null";

/**
 * Replaces, in place, the install prefix that conda wrote into a library's C strings. As conda does, it moves the rest
 * of each string up and pads with zeros, so the result is the same bytes whatever the prefix was.
 */
export function neutralizePrefix(binary: Buffer, prefix: string): void {
  if (prefix.length < neutralPrefix.length) throw new Error(`the prefix ${prefix} is too short to replace.`);
  for (let start = binary.indexOf(prefix); start >= 0; start = binary.indexOf(prefix, start + 1)) {
    const end = binary.indexOf(0, start);
    const rest = Buffer.from(binary.subarray(start + Buffer.byteLength(prefix), end));
    binary.fill(0, start, end).write(neutralPrefix, start);
    rest.copy(binary, start + neutralPrefix.length);
  }
}
