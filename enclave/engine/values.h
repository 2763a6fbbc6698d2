// Moves values between C++ and an isolate.
#pragma once

#include <v8.h>

#include <optional>

#include "enclave/base/bytes.h"

namespace tfaas::engine {

// `utf8` is far shorter than V8's longest string, as all limits are.
v8::Local<v8::String> to_v8(v8::Isolate* isolate, ByteView utf8);
v8::Local<v8::String> latin1_to_v8(v8::Isolate* isolate, ByteView latin1);
// Lets V8 read ASCII in place, so `utf8` must outlive the isolate.
v8::Local<v8::String> borrow_text(v8::Isolate* isolate, ByteView utf8);
// Empty if the function has no room for it.
v8::MaybeLocal<v8::Uint8Array> to_v8_bytes(v8::Isolate* isolate, ByteView bytes);

// A string as UTF-8, a view's bytes, or no bytes for anything else. Nothing if it is longer than `max_bytes`.
std::optional<Bytes> from_v8(v8::Isolate* isolate, v8::Local<v8::Value> value, size_t max_bytes);
// The low byte of each code unit.
std::string latin1_from_v8(v8::Isolate* isolate, v8::Local<v8::String> text);

}  // namespace tfaas::engine
