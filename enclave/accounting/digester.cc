#include "enclave/accounting/digester.h"

#include <array>
#include <mutex>

#include "enclave/accounting/canonical_json.h"
#include "enclave/base/limits.h"
#include "enclave/platform/clock.h"

namespace tfaas {
namespace {

constexpr size_t kValueHeadBytes = 5;

std::optional<Bytes> hash_canonical_json(ByteView text) {
  // It takes several times the text's size, on no instance's account, so large ones take turns.
  static std::mutex large_texts;
  std::unique_lock turn(large_texts, std::defer_lock);
  if (text.size() > kMiB) {
    const ThreadCpuClock::Resting resting;
    turn.lock();
  }
  crypto::Sha256Stream canonical;
  if (!write_canonical_json(text, [&](ByteView piece) { canonical.add(piece); })) return std::nullopt;
  return canonical.hash();
}

}  // namespace

std::string_view name_of(Form form) {
  constexpr std::array<std::string_view, 5> kNames{"verbatim", "json", "bytes", "values", "error"};
  return kNames.at(static_cast<size_t>(form));
}

void Digester::add(ByteView bytes, bool is_last) {
  if (form_ == Form::kValues) return add_framed_values(bytes);
  length_ += bytes.size();
  if (form_ == Form::kJson && length_ <= kMaxValueBytes) {
    if (!is_last || !held_.empty()) held_ += bytes;
    if (is_last) hash_ = hash_canonical_json(held_.empty() ? bytes : held_);
  }
  if (is_last || length_ > kMaxValueBytes) Bytes().swap(held_);
  if (!hash_) all_bytes_.add(bytes);
}

void Digester::add_framed_values(ByteView bytes) {
  held_ += bytes;
  ByteView rest = held_;
  while (rest.size() >= kValueHeadBytes && rest.size() - kValueHeadBytes >= read_u32_be(rest.substr(1))) {
    const ByteView value = rest.substr(kValueHeadBytes, read_u32_be(rest.substr(1)));
    add_value(value, rest[0] == 0);
    rest.remove_prefix(kValueHeadBytes + value.size());
  }
  if (rest.size() < held_.size()) Bytes(rest).swap(held_);
}

void Digester::add_value(ByteView bytes, bool is_json) {
  const std::optional<Bytes> canonical = is_json ? hash_canonical_json(bytes) : std::nullopt;
  const Form form = canonical ? Form::kJson : is_json ? Form::kVerbatim : Form::kBytes;
  hash_ = crypto::sha256(crypto::transcript(
      {"tfaas/1 receipt value", digest().sha256, name_of(form), canonical ? *canonical : crypto::sha256(bytes)}));
  ++length_;
}

Digest Digester::digest() const {
  return {form_ == Form::kJson && !hash_ ? Form::kVerbatim : form_, hash_ ? *hash_ : all_bytes_.hash(), length_};
}

}  // namespace tfaas
