// An op is native computation that enclave/api/ can ask for: a hash, a URL, a deflated block. It runs on the
// function's own thread, outside the enclave's lock, and touches nothing but its arguments. It knows no engine.
//
// A function's code can reach every op, so each must be safe with any arguments, in any order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "enclave/base/bytes.h"

namespace tfaas::ops {

// Thrown by an op. JavaScript gets a TypeError or a RangeError for those names, and else an Error with this name.
struct Error {
  std::string name;
  std::string message;
};

// Native state that JavaScript holds by an opaque handle. It is freed when the handle is collected.
class Resource {
 public:
  virtual ~Resource() = default;
};

struct Utf8 {
  std::string text;  // What is not valid becomes U+FFFD.
};
struct Latin1 {
  std::string text;
};
struct Buffer {
  Bytes bytes;  // Becomes a Uint8Array with an ArrayBuffer of its own.
};

struct Value;
using List = std::vector<Value>;
// The first is `undefined`.
struct Value : std::variant<std::monostate, bool, double, Utf8, Latin1, std::u16string, Buffer, List,
                            std::unique_ptr<Resource>> {
  using variant::variant;
};

// Each accessor throws a TypeError for an argument of another type. None runs JavaScript, so views stay
// valid until the op returns.
class Arguments {
 public:
  virtual ~Arguments() = default;

  // False for `undefined` and `null`.
  [[nodiscard]] virtual bool has(int index) const = 0;
  [[nodiscard]] virtual bool boolean(int index) const = 0;
  [[nodiscard]] virtual double number(int index) const = 0;
  // A lone surrogate becomes U+FFFD.
  [[nodiscard]] virtual std::string utf8(int index) const = 0;
  // The low byte of each code unit.
  [[nodiscard]] virtual std::string latin1(int index) const = 0;
  [[nodiscard]] virtual std::u16string utf16(int index) const = 0;
  // An ArrayBuffer's or a view's own memory.
  [[nodiscard]] virtual std::span<char> writable(int index) const = 0;

  // Call before allocating what an argument sizes. Throws, and ends the call with MEMORY_LIMIT, if that cannot fit.
  virtual void reserve(size_t size_bytes) const = 0;
  // For an op that can take long to ask now and then. Once true, its result is ignored.
  [[nodiscard]] virtual bool is_interrupted() const = 0;

  [[nodiscard]] ByteView bytes(int index) const {
    const std::span<char> memory = writable(index);
    return {memory.data(), memory.size()};
  }
  // Throws a RangeError unless it is a whole number in the range.
  [[nodiscard]] int64_t integer(int index, int64_t min, int64_t max) const;

  template <typename T>
  [[nodiscard]] T& resource(int index) const {
    if (auto* typed = dynamic_cast<T*>(&any_resource(index))) return *typed;
    throw Error{"TypeError", "The handle is of another kind"};
  }

 protected:
  [[nodiscard]] virtual Resource& any_resource(int index) const = 0;
};

struct Op {
  std::string_view name;
  Value (*run)(const Arguments& arguments);
  // Its result depends on what OpenSSL draws, so in a recorded call that follows from the seed.
  bool is_random = false;
};

// Null if there is none of that name.
const Op* find_op(std::string_view name);

}  // namespace tfaas::ops
