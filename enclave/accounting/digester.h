// Hashes one input or output for a receipt, as docs/receipts.md specifies. Needs no lock, and one thread at a time.
#pragma once

#include <optional>

#include "enclave/crypto/sha256_stream.h"

namespace tfaas {

enum class Form : uint8_t {
  kVerbatim,  // As it travelled: `undefined`, JSON with no canonical form, or a body that is neither of the next two.
  kJson,
  kBytes,
  kValues,
  kError,
};

std::string_view name_of(Form form);

// Not yet salted, so it must never leave the enclave.
struct Digest {
  Form form = Form::kVerbatim;
  Bytes sha256 = crypto::sha256("");
  uint64_t length = 0;  // In values for kValues, and else in bytes.
};

class Digester {
 public:
  // What is meant to be JSON may still turn out kVerbatim.
  explicit Digester(Form form) : form_(form) {}

  // For kValues, these are bytes of a streamed input: see Call.input_streams in proto/tfaas/channel.proto.
  void add(ByteView bytes, bool is_last);
  void add_value(ByteView bytes, bool is_json);

  // Of all so far, less a value that has only begun.
  [[nodiscard]] Digest digest() const;
  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] size_t held_bytes() const { return held_.size(); }

 private:
  void add_framed_values(ByteView bytes);

  Form form_;
  crypto::Sha256Stream all_bytes_;
  uint64_t length_ = 0;
  Bytes held_;                 // The start of a JSON text, or of a stream's next value.
  std::optional<Bytes> hash_;  // Of the canonical form, or of the values so far.
};

}  // namespace tfaas
