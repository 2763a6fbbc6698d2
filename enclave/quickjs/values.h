#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "enclave/base/bytes.h"
#include "enclave/quickjs/port/additions.h"

namespace tfaas::quickjs {

// One reference to a value.
class Local {
 public:
  Local(JSContext* context, JSValue value) : context_(context), value_(value) {}
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  // Freeing can throw Stop, and after a Stop there is no runtime to free in.
  ~Local() noexcept(false) {
    if (std::uncaught_exceptions() == 0) JS_FreeValue(context_, value_);
  }

  JSValue operator*() const { return value_; }

 private:
  JSContext* context_;
  JSValue value_;
};

// What is not valid UTF-8 becomes U+FFFD, as the Encoding standard has it.
JSValue from_utf8(JSContext* context, ByteView utf8);
JSValue from_latin1(JSContext* context, ByteView latin1);
JSValue from_bytes(JSContext* context, ByteView bytes);
// Takes over the items.
JSValue from_list(JSContext* context, std::span<const JSValue> items);

// These take strings alone, and so run no JavaScript.
size_t length_of(JSContext* context, JSValue text);
// A lone surrogate becomes U+FFFD.
std::string to_utf8(JSContext* context, JSValue text);
std::u16string to_utf16(JSContext* context, JSValue text);
// The low byte of each code unit.
std::string to_latin1(JSContext* context, JSValue text);

// Of a buffer or a view. Never null, which some C libraries take to mean "no argument".
std::optional<std::span<char>> memory_of(JSValue value);

}  // namespace tfaas::quickjs
