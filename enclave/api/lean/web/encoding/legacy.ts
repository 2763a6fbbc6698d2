import { Utf8Decoder } from "../../../web/encoding/utf8-decoder.js";
import { lacks } from "../../absent.js";

// The Encoding standard's other names for it.
const utf8Label = /^[\t\n\f\r ]*(unicode-1-1-utf-8|unicode11utf8|unicode20utf8|utf-?8|x-unicode20utf8)[\t\n\f\r ]*$/i;

export function openLegacy(label: string, options: Utf8Decoder["options"]): Utf8Decoder {
  if (utf8Label.test(label)) return new Utf8Decoder(options);
  throw new RangeError(lacks(`The encoding ${JSON.stringify(label)}`));
}
