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
