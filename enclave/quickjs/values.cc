#include "enclave/quickjs/values.h"

#include <utf8_validity.h>

#include <algorithm>

namespace tfaas::quickjs {
namespace {

constexpr ByteView kReplacement = "\xef\xbf\xbd";

// How many bytes one U+FFFD stands for: as many as could still have begun a character, and at least one.
size_t flaw_length(ByteView rest) {
  const auto byte = [&](size_t index) { return index < rest.size() ? unsigned_data(rest)[index] : 0; };
  const int lead = byte(0);
  const int lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const int highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (lead < 0xe0 || lead > 0xf4 || byte(1) < lowest || byte(1) > highest) return 1;
  return lead >= 0xf0 && byte(2) >= 0x80 && byte(2) <= 0xbf ? 3 : 2;
}

}  // namespace

JSValue from_utf8(JSContext* context, ByteView utf8) {
  if (utf8_range::IsStructurallyValid(utf8)) return JS_NewStringLen(context, utf8.data(), utf8.size());
  // QuickJS reads each 0xff as one U+FFFD, so this copy is no longer than the input.
  std::string marked;
  while (!utf8.empty()) {
    // In pieces, as each search may look at all that it is given.
    const size_t valid_bytes = utf8_range::SpanStructurallyValid(utf8.substr(0, 64));
    marked += valid_bytes > 0 ? utf8.substr(0, valid_bytes) : "\xff";
    utf8.remove_prefix(valid_bytes > 0 ? valid_bytes : flaw_length(utf8));
  }
  return JS_NewStringLen(context, marked.data(), marked.size());
}

JSValue from_latin1(JSContext* context, ByteView latin1) {
  if (std::ranges::all_of(latin1, [](unsigned char byte) { return byte < 0x80; }))
    return JS_NewStringLen(context, latin1.data(), latin1.size());
  const std::u16string units(unsigned_data(latin1), unsigned_data(latin1) + latin1.size());
  return JS_NewStringUTF16(context, reinterpret_cast<const uint16_t*>(units.data()), units.size());
}

JSValue from_bytes(JSContext* context, ByteView bytes) {
  return JS_NewUint8ArrayCopy(context, unsigned_data(bytes), bytes.size());
}

JSValue from_list(JSContext* context, std::span<const JSValue> items) {
  return JS_NewArrayFrom(context, static_cast<int>(items.size()), items.data());
}

size_t length_of(JSContext* context, JSValue text) {
  int64_t length = 0;
  JS_GetLength(context, text, &length);
  return static_cast<size_t>(length);
}

std::string to_utf8(JSContext* context, JSValue text) {
  size_t size_bytes = 0;
  const char* borrowed = JS_ToCStringLen(context, &size_bytes, text);
  std::string utf8(ByteView(borrowed, size_bytes));
  JS_FreeCString(context, borrowed);
  // QuickJS spells a lone surrogate as if it were a character.
  for (size_t at = utf8.find('\xed'); at != std::string::npos; at = utf8.find('\xed', at + 1)) {
    if (unsigned_data(utf8)[at + 1] >= 0xa0) utf8.replace(at, kReplacement.size(), kReplacement);
  }
  return utf8;
}

std::u16string to_utf16(JSContext* context, JSValue text) {
  size_t length = 0;
  const uint16_t* borrowed = JS_ToCStringLenUTF16(context, &length, text);
  std::u16string units(borrowed, borrowed + length);
  JS_FreeCStringUTF16(context, borrowed);
  return units;
}

std::string to_latin1(JSContext* context, JSValue text) {
  const std::u16string units = to_utf16(context, text);
  return {units.begin(), units.end()};
}

std::optional<std::span<char>> memory_of(JSValue value) {
  static char nothing = 0;
  uint8_t* data = nullptr;
  size_t size_bytes = 0;
  if (!JS_GetBytes(value, &data, &size_bytes)) return std::nullopt;
  return std::span(size_bytes > 0 ? reinterpret_cast<char*>(data) : &nothing, size_bytes);
}

}  // namespace tfaas::quickjs
