// What a call's receipt will say, gathered while the call runs. Runs under the enclave's lock.
//
// It reads the events and effects that cross the sandbox's edge, so no code of the function's has a say in it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "enclave/accounting/digester.h"
#include "enclave/base/result.h"
#include "enclave/engine/events.h"
#include "enclave/scheduler/allowance.h"

namespace tfaas {

class Call;

// Of the call that asked for the receipt, or of one that a function made on its behalf.
struct CallFacts {
  Bytes salt = crypto::random_bytes(crypto::kKeyBytes);
  // Each is empty until it is known.
  std::string function_id;
  Bytes function_hash;
  std::string request_id;
  std::string outcome;  // "OK", or the name of an error's code.
  std::optional<Digest> input;
  std::optional<Digest> output;

  bool is_input_ended = false;
  bool is_http = false;
  std::string request_line = "POST /";
  int status = 0;                // Of an HTTP response.
  std::optional<size_t> parent;  // The hop that made this one.
};

// The hops of one outer call, nested ones too, in order of starting.
struct Trail {
  static constexpr size_t kMaxListed = 256;

  std::vector<std::shared_ptr<const CallFacts>> listed;  // Always the first ones.
  uint64_t count = 0;
  std::shared_ptr<Reservation> room = std::make_shared<Reservation>();
};

class Receipt {
 public:
  // Runs some work without the lock, on the call's account.
  using OffLock = std::function<void(const std::function<void()>&)>;
  using Issue = std::function<void(Receipt&, const Call&)>;

  // For a call from outside. `issue` is called just before its result, if it has reached its function.
  explicit Receipt(Issue issue) : issue_(std::move(issue)), own_trail_(std::make_shared<Trail>()), trail_(own_trail_) {}
  // For a hop that the call of `parent` makes.
  explicit Receipt(const Receipt* parent);

  // Before the function gets an event of this call's, and before one of its effects is applied.
  void witness(Call& call, const engine::Event& event, const std::shared_ptr<Allowance>& allowance,
               const OffLock& off_lock);
  void witness(const Call& call, const engine::Effect& effect, const OffLock& off_lock);
  // Null for a success. There is no call for a hop that was refused at once.
  void close(const Call* call, const Failure* failure);

  [[nodiscard]] CallFacts& facts() const { return *facts_; }
  [[nodiscard]] const std::shared_ptr<Trail>& trail() const { return own_trail_; }

  // The signed receipt, for a caller who gets it with the result.
  std::string json;
  // For an HTTPS caller, who fetches it afterwards with this.
  std::string ticket;

 private:
  void begin(const Call& call, const std::shared_ptr<Allowance>& allowance);
  Form begin_output(const Call& call, const engine::Effect& effect);

  Issue issue_;
  std::shared_ptr<CallFacts> facts_ = std::make_shared<CallFacts>();
  std::shared_ptr<Trail> own_trail_;
  std::weak_ptr<Trail> trail_;
  std::optional<size_t> place_;  // In the trail.
  // Only the thread that has the instance's turn uses these, so the facts keep a copy of their digests.
  std::optional<Digester> input_;
  std::optional<Digester> output_;
  Reservation held_input_;
};

}  // namespace tfaas
