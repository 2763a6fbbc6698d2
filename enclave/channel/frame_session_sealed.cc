#include "enclave/channel/frame_session.h"

namespace tfaas {

void FrameSession::serve_sealed(SealedScope scope) {
  state_ = State::kReading;
  calls_.request_id = std::move(scope.request_id);
  sealed_ = {.only_provider = std::move(scope.only_provider)};
}

// A list of what may pass, so that a new kind of request is refused until someone has thought about it.
Result<> FrameSession::admit_sealed(const proto::ClientFrame& header) {
  const bool has_request = sealed_->request != 0;
  if (has_request && header.has_chunk()) return Ok{};
  if (has_request) return bad_input("An envelope holds one request. Seal each by itself.");
  if (header.has_authenticate() || header.has_present()) return Ok{};
  if (!header.has_call() && !header.has_describe() && !header.has_get_source_map() && !header.has_list_functions()) {
    return unauthorized(
        "An envelope can only call, describe and list functions. For all else, connect to the host directly.");
  }
  sealed_->request = header.id();
  const std::string& provider = sealed_->only_provider;
  if (provider.empty() || !header.has_call() || is_owner(provider, header.call().function_id())) return Ok{};
  return unauthorized("This domain serves another provider's functions. Use the host's own address.");
}

bool FrameSession::is_answered() const {
  return sealed_->request != 0 && state_ != State::kWaiting && calls_.is_empty() && !management_payload_;
}

bool FrameSession::waits_for_credit() const {
  return !reader_.is_in_frame() && calls_.lacks_input_credit(sealed_->request);
}

void FrameSession::return_output_credit() { calls_.add_credit(sealed_->request, SIZE_MAX); }

}  // namespace tfaas
