import type { Call } from "../core/call.js";
import { EffectKind } from "../core/protocol.js";
import { encodeUtf8 } from "../web/utf8.js";

// As Bill::kMaxTagBytes in enclave/accounting/bill.h.
const maxBytes = 128;

export function tagCall(call: Call, text: unknown): void {
  if (typeof text !== "string") throw new TypeError("ctx.tag takes a string");
  if (text === "" || (text.length * 3 > maxBytes && encodeUtf8(text).length > maxBytes)) {
    throw new RangeError("A tag is 1 to 128 bytes of UTF-8. Shorten it, or use a hash of it");
  }
  natives.emit(EffectKind.Tag, call.id, 0, "", text);
}
