#include "enclave/scheduler/failures.h"

namespace tfaas {

Failure overloaded() {
  return {proto::ERROR_CODE_OVERLOADED,
          "Too many calls are waiting for this function. This one did not run: retry it."};
}

Failure timed_out(const Call& call, bool has_started) {
  return {proto::ERROR_CODE_TIMEOUT,
          "The function did not answer within its " + std::to_string(call.function->manifest.timeout_ms()) +
              " ms. Its owner can look for a promise that never settles, or raise timeoutMs in its config.",
          has_started};
}

Failure out_of_cpu(const Function& function) {
  return {proto::ERROR_CODE_CPU_LIMIT,
          "The call used more than its " + std::to_string(function.manifest.cpu_ms()) +
              " ms of CPU time. The function's owner can look for an endless loop, or raise cpuMs in its config.",
          true};
}

Failure out_of_memory(const Function& function) {
  return {proto::ERROR_CODE_MEMORY_LIMIT,
          "The function used more than its " + std::to_string(function.manifest.memory_mb()) +
              " MB of memory. Its owner can have it hold less at once, or raise memoryMb in its config.",
          true};
}

Failure instance_ended() {
  return {proto::ERROR_CODE_UNAVAILABLE,
          "Another call passed a limit, which ended the instance that this one ran in. Call again, if that is safe.",
          true};
}

Failure input_too_large() { return too_large("An input is at most 32 MiB. Send it as a stream, or in several calls."); }

Failure output_too_large() {
  return {proto::ERROR_CODE_TOO_LARGE,
          "The function's output is over 32 MiB, or its headers are over 64 KiB. Have it stream its output.", true};
}

Failure function_threw(const Call& call, const std::string& message, const std::string& stack) {
  if (call.is_by_owner) return {proto::ERROR_CODE_FUNCTION_ERROR, message, true, stack};
  return {proto::ERROR_CODE_FUNCTION_ERROR,
          "The function failed. Give its owner the request id " + call.request_id + ".", true};
}

}  // namespace tfaas
