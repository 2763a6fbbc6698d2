#include "enclave/channel/frame_writer.h"

namespace tfaas {

void FrameWriter::send(uint32_t id, proto::ServerFrame header, Bytes payload) {
  header.set_id(id);
  const proto::Checkpoint* checkpoint = registry_.checkpoint();
  if (checkpoint != nullptr && checkpoint->head_sha256() != told_head_sha256_) {
    told_head_sha256_ = checkpoint->head_sha256();
    *header.mutable_checkpoint() = *checkpoint;
  }
  Bytes start;
  append_u32_be(start, header.ByteSizeLong());
  append_u32_be(start, payload.size());
  static_cast<void>(header.AppendToString(&start));
  transport_.send(std::move(start));
  transport_.send(std::move(payload));
}

void FrameWriter::tell_of(const std::vector<state::StateRef>& states, proto::ServerFrame& header) {
  constexpr size_t kMaxRememberedStates = 256;
  for (const state::StateRef& state : states) {
    const proto::Checkpoint* checkpoint = state->checkpoint();
    if (checkpoint == nullptr) continue;
    if (told_state_macs_.size() > kMaxRememberedStates) told_state_macs_.clear();
    Bytes& told = told_state_macs_[state->id];
    if (told == checkpoint->mac()) continue;
    told = checkpoint->mac();
    *header.add_state_checkpoints() = *checkpoint;
  }
}

proto::ServerFrame failure_frame(const Failure& failure) {
  proto::ServerFrame frame;
  proto::Failure& body = *frame.mutable_failure();
  body.set_code(failure.code);
  body.set_message(failure.message);
  body.set_may_have_run(failure.may_have_run);
  body.set_stack(failure.stack);
  body.set_is_misdirected(failure.is_misdirected);
  return frame;
}

}  // namespace tfaas
