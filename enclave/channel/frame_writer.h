#pragma once

#include "enclave/base/result.h"
#include "enclave/channel/session.h"
#include "tfaas/channel.pb.h"

namespace tfaas {

inline void send_frame(Transport& transport, uint32_t id, proto::ServerFrame header, Bytes payload = {}) {
  header.set_id(id);
  Bytes start;
  append_u32_be(start, header.ByteSizeLong());
  append_u32_be(start, payload.size());
  static_cast<void>(header.AppendToString(&start));
  transport.send(std::move(start));
  transport.send(std::move(payload));
}

inline proto::ServerFrame failure_frame(const Failure& failure) {
  proto::ServerFrame frame;
  proto::Failure& body = *frame.mutable_failure();
  body.set_code(failure.code);
  body.set_message(failure.message);
  body.set_may_have_run(failure.may_have_run);
  body.set_stack(failure.stack);
  return frame;
}

}  // namespace tfaas
