// Commands and replies, and where a key lives.
#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

struct redisReply;

namespace tfaas::host::redis {

inline constexpr size_t kSlots = 16'384;

struct Endpoint {
  std::string host;
  uint32_t port = 0;

  auto operator<=>(const Endpoint&) const = default;
  [[nodiscard]] std::string to_string() const;
};

std::string encode(std::span<const std::string_view> words);
inline std::string encode(std::initializer_list<std::string_view> words) {
  return encode({words.begin(), words.end()});
}

// In Redis Cluster, for a key that has a hash tag.
uint16_t slot_of(std::string_view key);

// A view that lasts for one callback. A part that is missing, or of another type, reads as empty or 0.
class Reply {
 public:
  Reply() = default;
  explicit Reply(const redisReply* raw) : raw_(raw) {}

  [[nodiscard]] bool is_error() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] std::string_view text() const;
  // Also of a string of digits.
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] size_t size() const;
  Reply operator[](size_t index) const;
  // In an array of names and values.
  [[nodiscard]] Reply field(std::string_view name) const;

 private:
  const redisReply* raw_ = nullptr;
};

}  // namespace tfaas::host::redis
