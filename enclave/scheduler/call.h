#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "enclave/access/caller.h"
#include "enclave/base/result.h"
#include "enclave/http/message.h"
#include "enclave/logs/log_sink.h"
#include "enclave/registry/function.h"
#include "enclave/scheduler/exchange.h"
#include "enclave/scheduler/witness.h"

namespace tfaas {

// An output, or one of a stream's.
struct Value {
  Bytes bytes;
  bool is_json = true;
};

class Call;
class Receipt;

// Whoever waits for a call.
class Responder {
 public:
  virtual ~Responder() = default;
  // The function is known, and the caller may call it. Only now is the input worth buffering.
  virtual void on_admitted(Call& call) = 0;
  virtual void on_input_wanted(Call& call, size_t taken_bytes) = 0;
  virtual void on_stream_start(Call& call) = 0;
  // No other follows before Call::make_room().
  virtual void on_chunk(Call& call, Value chunk) = 0;
  // Last, and once for each call, whether it was admitted or not. It ends a stream too.
  virtual void on_result(Call& call, Result<Value> result) = 0;
};

// How a function calls others.
class Switchboard {
 public:
  virtual ~Switchboard() = default;
  // A refusal too comes as an event of the exchange, as it does if `parent` is null. Destroying it cancels it.
  virtual std::shared_ptr<Exchange> new_hop(std::shared_ptr<Call> parent) = 0;
};

class Call : public Exchange {
 public:
  Call(Responder& responder, uint32_t stream, std::string request_id, Switchboard* switchboard = nullptr)
      : stream(stream), request_id(std::move(request_id)), switchboard(switchboard), responder_(&responder) {}

  void admit(FunctionRef admitted, Caller admitted_as);
  void finish(Result<Value> result);
  // The responder will hear no more of it, and the function is told.
  void abandon();
  // Both of the above.
  void stop(const Failure& failure);
  // For one that was stopped: it ends as at its deadline, once its instance is between two events.
  void cut_short();
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }
  [[nodiscard]] bool may_call_others() const { return is_awaited() || lingers_; }
  [[nodiscard]] bool is_awaited() const { return responder_ != nullptr; }
  [[nodiscard]] bool is_streaming() const { return is_streaming_; }

  // The event that starts it.
  engine::Event start();
  void apply(engine::Effect& effect) override;
  void detach() override;
  [[nodiscard]] bool is_done() const override { return has_result_ && !lingers_; }
  // Nothing if the input is fit to run.
  [[nodiscard]] std::optional<Failure> check_input() const;
  void note_state(const std::shared_ptr<state::State>& state);

  const uint32_t stream;  // The responder's own name for the call.
  const std::string request_id;
  Switchboard* const switchboard;
  size_t depth = 0;  // How many functions stand between it and a caller from outside.
  enum class Input : uint8_t { kBytes, kJson, kValues };
  Input input = Input::kBytes;
  bool is_steered = false;             // See Call.is_steered in channel.proto.
  std::optional<RequestHead> request;  // For a call that is an HTTP request.
  ResponseHead response;               // For such a call, once it streams or has succeeded.

  FunctionRef function;
  Caller caller;
  Duration cpu_used{};
  Bill bill;
  std::shared_ptr<Receipt> receipt;  // If its caller asked for one, or that of a call which led to it.
  std::unique_ptr<Witness> witness;  // Only for a function with `record`.
  LogSink* logs = nullptr;           // Hears why it failed. Set once it is submitted.
  // Those that it and its callees have used, whose checkpoints its caller gets.
  std::vector<std::shared_ptr<state::State>> states;

 private:
  void on_input_added(size_t size_bytes) override;
  void count_output(size_t size_bytes);
  void on_input_wanted(size_t taken_bytes) override;
  void on_input_too_large() override;
  void on_no_room() override;
  void write(engine::Effect& chunk) override;
  void start_stream(const engine::Effect& effect);
  Result<Value> result_of(engine::Effect& effect);
  Result<> read_response_head(const engine::Effect& effect);
  Failure threw(const std::string& message, const std::string& stack = "");
  void log_failure(proto::ErrorCode code, const std::string& message, const std::string& stack = "") const;

  Responder* responder_;
  bool is_streaming_ = false;
  bool has_result_ = false;  // From the function.
  bool lingers_ = false;
  bool is_cut_short_ = false;
};

inline Duration timeout_of(const Function& function) {
  return std::chrono::milliseconds(function.manifest.timeout_ms());
}

using CallRef = std::shared_ptr<Call>;

}  // namespace tfaas
