// One envelope, from its first byte to the end of its reply.
//
// To the HTTP request that carries it, it stands in for a function: it reads the body, and writes the response. To the
// frames inside, it is a connection. Neither side's calls do more than put it on the agenda, so neither is re-entered.
#pragma once

#include <memory>
#include <optional>

#include "enclave/channel/frame_session.h"
#include "enclave/envelope/chunks.h"
#include "enclave/envelope/keys.h"

namespace tfaas {

class Envelopes;

class Envelope : public std::enable_shared_from_this<Envelope>, private Transport {
 public:
  // `only_provider` is as in SealedScope.
  Envelope(Envelopes& envelopes, const CallRef& carrier, std::string only_provider);

  void schedule();
  // Reads and writes all that it can.
  void advance();

 private:
  void send(Bytes plaintext) override;
  [[nodiscard]] bool has_room() const override { return has_room_; }
  void pause() override { is_paused_ = true; }
  void resume() override;
  void close() override;

  void serve(Call& carrier);
  void take_events(Call& carrier);
  Result<> read(Call& carrier);
  // These two give false if they need more of the body.
  Result<bool> read_header();
  Result<bool> read_chunk();
  void open_session();
  [[nodiscard]] bool is_over() const { return is_closed_ || (session_ && session_->is_answered()); }
  void write(Call& carrier);

  Envelopes& envelopes_;
  std::weak_ptr<Call> carrier_;  // Which owns this.
  std::string only_provider_;
  bool is_scheduled_ = false;
  bool is_input_wanted_ = false;
  bool has_room_ = true;
  bool is_paused_ = false;
  bool is_closed_ = false;

  ChunkOpener opener_;
  Bytes encapsulated_key_;
  std::shared_ptr<NodeEnvelopeKey> node_key_;  // Null if it is sealed to the realm's.
  std::optional<crypto::HpkeReceiver> receiver_;
  Bytes unread_;
  Bytes unsent_;
  // From the first authentic chunk on. Before that, a failure cannot be sealed, and proves nothing.
  std::optional<ReplySealer> sealer_;
  std::shared_ptr<FrameSession> session_;
};

}  // namespace tfaas
