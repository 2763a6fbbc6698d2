// Expected failures are values. Exceptions are for starting up, and for broken invariants.
#pragma once

#include <string>
#include <utility>
#include <variant>

#include "tfaas/channel.pb.h"

namespace tfaas {

struct Failure {
  proto::ErrorCode code;
  // For the caller: the cause, and the next step.
  std::string message;
  bool may_have_run = false;
  // Of what a function threw. Only ever set for its owner.
  std::string stack;
  // It had no effect, and belongs on a new connection, which will lead to another enclave.
  bool is_misdirected = false;
  // It had no effect, as another node wrote first. Whoever began the operation starts it over.
  bool is_conflict = false;
};

// As users see it.
inline std::string name_of(proto::ErrorCode code) {
  return std::string(std::string_view(proto::ErrorCode_Name(code)).substr(std::size("ERROR_CODE")));
}

inline Failure misdirected() {
  return {.code = proto::ERROR_CODE_UNAVAILABLE,
          .message = "The enclave is stopping, and this request did not run. Send it again on a new connection.",
          .is_misdirected = true};
}

inline Failure conflict() {
  return {.code = proto::ERROR_CODE_UNAVAILABLE,
          .message = "Another node changed the same data at the same time, so this had no effect. Try again.",
          .is_conflict = true};
}

inline Failure bad_input(std::string message) { return {proto::ERROR_CODE_BAD_INPUT, std::move(message)}; }
inline Failure too_large(std::string message) { return {proto::ERROR_CODE_TOO_LARGE, std::move(message)}; }
inline Failure unauthorized(std::string message) { return {proto::ERROR_CODE_UNAUTHORIZED, std::move(message)}; }

struct Ok {};

template <typename T = Ok>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Failure failure) : state_(std::move(failure)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<T>(state_); }
  T* operator->() { return &std::get<T>(state_); }
  [[nodiscard]] const Failure& failure() const { return std::get<Failure>(state_); }

 private:
  std::variant<T, Failure> state_;
};

}  // namespace tfaas
