// Lets each transaction that has lost a race win the next. It runs again once it has a claim on all that it touched,
// and other writes to that wait. Claims are granted in order, and end by themselves. Safety never rests on them.
#pragma once

#include <list>
#include <set>

#include "enclave/platform/clock.h"
#include "enclave/state/request.h"

namespace tfaas::state {

class Claims {
 public:
  // It is answered with a conflict, and its ticket, once its claim is granted.
  void add(Request transaction);
  void grant(Time now);
  void end(uint64_t ticket);
  void expire(Time now);
  void fail_waiting(const Failure& failure);

  // Whether it would write what another has claimed.
  [[nodiscard]] bool hold_up(const Request& request) const;
  [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }
  [[nodiscard]] bool has_granted() const { return !granted_.empty(); }
  [[nodiscard]] Duration longest_wanted() const;
  [[nodiscard]] Time next_expiry() const;

 private:
  struct Granted {
    uint64_t ticket;
    Time ends_at;
    std::set<Bytes, std::less<>> keys;
    std::vector<Range> ranges;

    [[nodiscard]] bool covers(ByteView key) const;
  };

  std::list<Request> waiting_;
  std::list<Granted> granted_;
  uint64_t last_ticket_ = 0;
};

}  // namespace tfaas::state
