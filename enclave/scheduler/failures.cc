#include "enclave/scheduler/failures.h"

namespace tfaas {

Failure overloaded(bool has_started) {
  if (has_started) {
    return {proto::ERROR_CODE_UNAVAILABLE,
            "The host had no room for the rest of this call's input. Call again later, if that is safe.", true};
  }
  return {proto::ERROR_CODE_OVERLOADED,
          "Too many calls, or too many bytes of input, are waiting for this function. This one did not run: retry it."};
}

Failure held_back(Duration rest, bool is_suspended) {
  const std::string cause = is_suspended ? "This function is suspended, as it crashed the enclave."
                                         : "This function is held back, as it passed its limits and would not stop.";
  return {proto::ERROR_CODE_UNAVAILABLE, cause + " It runs again in " +
                                             std::to_string(std::chrono::ceil<std::chrono::seconds>(rest).count()) +
                                             " s, or as soon as its owner deploys another version."};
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
              " MB of memory, or half of the host's. Its owner can have it hold less at once, or raise memoryMb.",
          true};
}

Failure crowded_out() {
  return {proto::ERROR_CODE_MEMORY_LIMIT,
          "The host ran out of memory, and this function held the most. Its owner can have it hold less, or the "
          "operator can raise --memory-mb.",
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
  // Only its owner can start a scheduled run, and so hear of its end.
  if (call.caller.is_owner() || call.caller.kind == Caller::Kind::kCron)
    return {proto::ERROR_CODE_FUNCTION_ERROR, message, true, stack};
  if (call.caller.kind == Caller::Kind::kFunction && is_owner(provider_of(call.caller.id), call.function->id))
    return {proto::ERROR_CODE_FUNCTION_ERROR, message, true};
  return {proto::ERROR_CODE_FUNCTION_ERROR,
          "The function failed. Give its owner the request id " + call.request_id + ".", true};
}

}  // namespace tfaas
