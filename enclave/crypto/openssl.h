#pragma once

#include <openssl/err.h>

#include <memory>
#include <source_location>
#include <stdexcept>
#include <string>

namespace tfaas::crypto {

template <auto free_function>
struct Free {
  template <typename T>
  void operator()(T* object) const {
    free_function(object);
  }
};

template <typename T, auto free_function>
using Owned = std::unique_ptr<T, Free<free_function>>;

// For calls that no input can make fail. If one does, nothing after it can be trusted.
inline void must(bool succeeded, std::source_location where = std::source_location::current()) {
  if (!succeeded) throw std::runtime_error(std::string("OpenSSL failed in ") + where.function_name());
}

template <typename T>
T* must(T* object, std::source_location where = std::source_location::current()) {
  must(object != nullptr, where);
  return object;
}

// For calls that may well fail. An error left in this thread's queue would be blamed on some TLS connection.
inline bool attempt(bool succeeded) {
  if (!succeeded) ERR_clear_error();
  return succeeded;
}

}  // namespace tfaas::crypto
