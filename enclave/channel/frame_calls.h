// The calls in flight on one "tfaas/1" connection, and their streams' credit.
#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "enclave/channel/frame_writer.h"
#include "enclave/channel/gateway.h"

namespace tfaas {

class FrameCalls : private Responder {
 public:
  // `on_decided` is called when the call last begun has been admitted or refused.
  FrameCalls(FrameWriter& writer, Gateway& gateway, std::function<void()> on_decided);
  ~FrameCalls() override;

  [[nodiscard]] bool contains(uint32_t id) const { return calls_.contains(id); }
  [[nodiscard]] bool is_empty() const { return calls_.empty(); }
  [[nodiscard]] size_t held_bytes() const;
  // `owner` is the connection's key, if that is a full one.
  void begin(uint32_t id, const ProviderKey* owner, const proto::Call& request, size_t payload_bytes);
  // False if the client has broken the protocol.
  [[nodiscard]] bool begin_chunk(uint32_t id, bool is_last, size_t payload_bytes);
  // For the call or chunk last begun. They do nothing after any other frame.
  void on_payload(ByteView piece);
  void on_frame_end();

  void add_credit(uint32_t id, size_t cost);
  void cancel(uint32_t id);
  [[nodiscard]] bool lacks_input_credit(uint32_t id) const;

  // For every call, if it is not empty.
  std::string request_id;

 private:
  struct Entry {
    CallRef call;
    size_t head_bytes = 0;
    size_t input_cost = 0;   // Not yet given back to the client.
    size_t output_cost = 0;  // Not yet given back by it.
  };

  CallRef remove(uint32_t id);

  void on_admitted(Call& call) override;
  void on_input_wanted(Call& call, size_t taken_bytes) override;
  void on_stream_start(Call& call) override;
  void on_chunk(Call& call, Value chunk) override;
  void on_result(Call& call, Result<Value> result) override;

  FrameWriter& writer_;
  Gateway& gateway_;
  std::function<void()> on_decided_;
  std::unordered_map<uint32_t, Entry> calls_;
  std::unordered_set<uint32_t> streaming_inputs_;  // The calls whose last chunk has yet to come.
  size_t head_bytes_ = 0;
  // The call that the current frame's payload is for, and what the frame's end means for it.
  CallRef incoming_;
  bool ends_input_ = false;
  bool submits_ = false;
};

}  // namespace tfaas
