// ICU's converters differ from the Encoding standard in their tables and in how they recover from errors.
// So all but UTF-8 goes to a library that follows it, which loads only then.
import { TextDecoder as LegacyDecoder } from "@kayahr/text-encoding";
import { Utf8Decoder } from "./utf8-decoder.js";

export function openLegacy(label: string, options: Utf8Decoder["options"]): LegacyDecoder | Utf8Decoder {
  // The library would also trim spaces and fold letters that are not ASCII.
  if (/[^\t\n\f\r -~]/.test(label)) throw new RangeError(`Encoding not supported: ${label}`);
  const decoder = new LegacyDecoder(label, options);
  return decoder.encoding === "utf-8" ? new Utf8Decoder(options) : decoder;
}
