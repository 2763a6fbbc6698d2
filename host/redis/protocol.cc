#include "host/redis/protocol.h"

#include <hiredis.h>

#include <charconv>

namespace tfaas::host::redis {

std::string Endpoint::to_string() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + std::to_string(port);
}

// hiredis can do this too, but with a printf for each word and one more copy of every value.
std::string encode(std::span<const std::string_view> words) {
  constexpr size_t kFramingBytes = 16;
  size_t size = kFramingBytes;
  for (const std::string_view word : words) size += word.size() + kFramingBytes;
  std::string command;
  command.reserve(size);
  command.append("*").append(std::to_string(words.size())).append("\r\n");
  for (const std::string_view word : words) {
    command.append("$").append(std::to_string(word.size())).append("\r\n").append(word).append("\r\n");
  }
  return command;
}

// CRC-16/XMODEM of the tag, as the cluster specification has it.
uint16_t slot_of(std::string_view key) {
  const size_t start = key.find('{') + 1;
  uint32_t crc = 0;
  for (const unsigned char byte : key.substr(start, key.find('}', start) - start)) {
    crc ^= uint32_t{byte} << 8U;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc & 0x8000U) != 0 ? 0x1021U : 0U);
  }
  return crc % kSlots;
}

bool Reply::is_error() const { return raw_ != nullptr && raw_->type == REDIS_REPLY_ERROR; }
bool Reply::is_string() const { return raw_ != nullptr && raw_->type == REDIS_REPLY_STRING; }
bool Reply::is_integer() const { return raw_ != nullptr && raw_->type == REDIS_REPLY_INTEGER; }

std::string_view Reply::text() const {
  return raw_ == nullptr || raw_->str == nullptr ? std::string_view() : std::string_view(raw_->str, raw_->len);
}

int64_t Reply::integer() const {
  if (is_integer()) return raw_->integer;
  int64_t value = 0;
  const std::string_view digits = text();
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

size_t Reply::size() const { return raw_ == nullptr ? 0 : raw_->elements; }

Reply Reply::operator[](size_t index) const { return Reply(index < size() ? raw_->element[index] : nullptr); }

Reply Reply::field(std::string_view name) const {
  for (size_t i = 0; i < size(); i += 2) {
    if ((*this)[i].text() == name) return (*this)[i + 1];
  }
  return Reply();
}

}  // namespace tfaas::host::redis
