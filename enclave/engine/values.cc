#include "enclave/engine/values.h"

#include <utf8_validity.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "enclave/base/limits.h"

// libnode exports these without their header.
namespace simdutf {
size_t utf16_length_from_utf8(const char* utf8, size_t size_bytes) noexcept;
// 0 if it is not valid.
size_t convert_utf8_to_utf16le(const char* utf8, size_t size_bytes, char16_t* units) noexcept;
}  // namespace simdutf

namespace tfaas::engine {
namespace {

class BorrowedText : public v8::String::ExternalOneByteStringResource {
 public:
  explicit BorrowedText(ByteView text) : text_(text) {}
  [[nodiscard]] const char* data() const override { return text_.data(); }
  [[nodiscard]] size_t length() const override { return text_.size(); }

 private:
  ByteView text_;
};

// By words, as it reads whole bundles and outputs.
bool is_ascii(ByteView text) {
  uint64_t bits = 0;
  for (std::array<uint64_t, 4> words{}; text.size() >= sizeof words; text.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), text.data(), sizeof words);
    bits |= words[0] | words[1] | words[2] | words[3];
  }
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return (bits & 0x8080'8080'8080'8080U) == 0;
}

// V8 decodes a byte at a time from the first that is not ASCII, and twice. Empty if it is not valid.
v8::MaybeLocal<v8::String> decode_quickly(v8::Isolate* isolate, ByteView utf8) {
  if (!utf8_range::IsStructurallyValid(utf8)) return {};
  const size_t length = simdutf::utf16_length_from_utf8(utf8.data(), utf8.size());
  const auto units = std::make_unique_for_overwrite<char16_t[]>(length);  // NOLINT(*-avoid-c-arrays)
  if (simdutf::convert_utf8_to_utf16le(utf8.data(), utf8.size(), units.get()) != length) return {};
  return v8::String::NewFromTwoByte(isolate, reinterpret_cast<const uint16_t*>(units.get()), v8::NewStringType::kNormal,
                                    static_cast<int>(length));
}

}  // namespace

v8::Local<v8::String> borrow_text(v8::Isolate* isolate, ByteView utf8) {
  if (!is_ascii(utf8) || utf8.empty()) return to_v8(isolate, utf8);
  return v8::String::NewExternalOneByte(isolate, new BorrowedText(utf8)).ToLocalChecked();
}

v8::Local<v8::String> to_v8(v8::Isolate* isolate, ByteView utf8) {
  // Up to a bound, as its draft counts against the function's memory.
  const bool is_worth_it = utf8.size() >= kKiB && utf8.size() <= 2 * kMiB && !is_ascii(utf8);
  if (v8::Local<v8::String> text; is_worth_it && decode_quickly(isolate, utf8).ToLocal(&text)) return text;
  return v8::String::NewFromUtf8(isolate, utf8.data(), v8::NewStringType::kNormal, static_cast<int>(utf8.size()))
      .ToLocalChecked();
}

v8::Local<v8::String> latin1_to_v8(v8::Isolate* isolate, ByteView latin1) {
  return v8::String::NewFromOneByte(isolate, unsigned_data(latin1), v8::NewStringType::kNormal,
                                    static_cast<int>(latin1.size()))
      .ToLocalChecked();
}

std::string latin1_from_v8(v8::Isolate* isolate, v8::Local<v8::String> text) {
  std::string latin1(static_cast<size_t>(text->Length()), '\0');
  text->WriteOneByteV2(isolate, 0, static_cast<uint32_t>(latin1.size()), writable_data(latin1));
  return latin1;
}

v8::MaybeLocal<v8::Uint8Array> to_v8_bytes(v8::Isolate* isolate, ByteView bytes) {
  v8::Local<v8::ArrayBuffer> buffer;
  if (!v8::ArrayBuffer::MaybeNew(isolate, bytes.size(), v8::BackingStoreInitializationMode::kUninitialized)
           .ToLocal(&buffer)) {
    return {};
  }
  std::ranges::copy(bytes, static_cast<char*>(buffer->Data()));
  return v8::Uint8Array::New(buffer, 0, bytes.size());
}

std::optional<Bytes> from_v8(v8::Isolate* isolate, v8::Local<v8::Value> value, size_t max_bytes) {
  Bytes bytes;
  if (value->IsString()) {
    const auto text = value.As<v8::String>();
    // Measuring flattens the string, so rule out the huge ones first.
    if (static_cast<size_t>(text->Length()) > max_bytes) return std::nullopt;
    if (const v8::String::ValueView flat(isolate, text); flat.is_one_byte()) {
      const ByteView latin1(reinterpret_cast<const char*>(flat.data8()), flat.length());
      if (is_ascii(latin1)) return Bytes(latin1);
    }
    const size_t size_bytes = text->Utf8LengthV2(isolate);
    if (size_bytes > max_bytes) return std::nullopt;
    bytes.resize(size_bytes);
    text->WriteUtf8V2(isolate, bytes.data(), bytes.size(), v8::String::WriteFlags::kReplaceInvalidUtf8);
  } else if (value->IsArrayBufferView()) {
    const auto view = value.As<v8::ArrayBufferView>();
    if (view->ByteLength() > max_bytes) return std::nullopt;
    // A detached or shrunken buffer leaves its views with no length, but with their old offsets.
    if (view->ByteLength() == 0) return bytes;
    std::array<uint8_t, 64> for_heap_array{};
    const v8::MemorySpan<uint8_t> contents = view->GetContents(for_heap_array);
    bytes.assign(reinterpret_cast<const char*>(contents.data()), std::min(contents.size(), view->ByteLength()));
  }
  return bytes;
}

}  // namespace tfaas::engine
