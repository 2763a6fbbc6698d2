// Keeps HTTPS callers' receipts until they are fetched. One is too large for a header, and a stream's is not known
// when its head leaves. Runs under the enclave's lock.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "enclave/base/limits.h"
#include "enclave/platform/clock.h"
#include "enclave/scheduler/allowance.h"

namespace tfaas {

// Then the ticket.
inline constexpr std::string_view kReceiptPath = "/.well-known/tfaas/receipts/";

class ReceiptShelf {
 public:
  static constexpr std::chrono::minutes kKeptFor{5};

  // Room is set aside before a call runs, so that no flood can push out a receipt that was promised.
  std::shared_ptr<Allowance> allowance_of(const std::string& function_id, Time now);
  // `room` lives for as long as the receipt is kept.
  void put(const std::string& ticket, std::string json, std::shared_ptr<Reservation> room, Time now);
  // Once.
  std::optional<std::string> take(const std::string& ticket, Time now);

 private:
  struct Kept {
    std::string ticket;
    std::string json;
    std::shared_ptr<Reservation> room;
    Time until;
  };

  void expire(Time now);
  std::shared_ptr<Allowance> part_of(std::shared_ptr<Allowance> whole, const std::string& holder);

  std::shared_ptr<Allowance> whole_ = std::make_shared<Allowance>(64 * kMiB);
  std::map<std::string, std::weak_ptr<Allowance>> parts_;  // By provider, and by function.
  size_t sweep_at_parts_ = 0;
  std::list<Kept> kept_;  // Oldest first.
  std::map<std::string, std::list<Kept>::iterator> by_ticket_;
};

}  // namespace tfaas
