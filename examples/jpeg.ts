// Decodes a JPEG to a bitmap with a package from npm, which is bundled with the function.
import { decode } from "jpeg-js";
import { decodeBase64, encodeBase64 } from "./lib/base64.js";

/** The bitmap has four bytes for each pixel (red, green, blue, alpha), row by row from the top. */
export default function jpeg({ jpegBase64 }: { jpegBase64: string }) {
  if (typeof jpegBase64 !== "string") throw new TypeError('expected input such as { "jpegBase64": "/9j/4AAQ..." }');
  const { width, height, data } = decode(decodeBase64(jpegBase64), { useTArray: true });
  return { width, height, rgbaBase64: encodeBase64(data) };
}
