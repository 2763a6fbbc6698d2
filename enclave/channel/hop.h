// One `ctx.call`: an exchange to the function that makes it, and the responder of the call that it starts.
#pragma once

#include "enclave/channel/gateway.h"

namespace tfaas {

class Hop : public Exchange, private Responder {
 public:
  // `parent` is null if the call that it is for has ended.
  Hop(Gateway& gateway, CallRef parent) : gateway_(gateway), parent_(std::move(parent)) {}
  ~Hop() override;

  void apply(engine::Effect& effect) override;
  std::optional<engine::Event> take_event() override;
  void on_call_end(bool is_out_of_time) override;
  [[nodiscard]] bool is_done() const override { return is_done_; }

 private:
  Result<CallRequest> request_for(const engine::Effect& effect) const;
  void fail(const Failure& failure);
  void give_up(const Failure& failure);

  void on_input_wanted(size_t) override {}
  void on_input_too_large() override;
  void on_no_room() override;
  void write(engine::Effect&) override {}

  void on_admitted(Call& call) override;
  void on_input_wanted(Call&, size_t) override {}
  void on_stream_start(Call&) override {}
  void on_chunk(Call& call, Value chunk) override;
  void on_result(Call& call, Result<Value> result) override;

  Gateway& gateway_;
  CallRef parent_;
  CallRef callee_;
  Bytes callee_input_;  // Until the callee is admitted.
  std::optional<engine::Event> outcome_;
  bool is_done_ = false;
};

}  // namespace tfaas
