#include "enclave/accounting/receipt_shelf.h"

#include "enclave/identity/names.h"

namespace tfaas {

std::shared_ptr<Allowance> ReceiptShelf::allowance_of(const std::string& function_id, Time now) {
  expire(now);
  if (parts_.size() >= sweep_at_parts_) {
    std::erase_if(parts_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_parts_ = (2 * parts_.size()) + 64;
  }
  return part_of(part_of(whole_, std::string(provider_of(function_id))), function_id);
}

std::shared_ptr<Allowance> ReceiptShelf::part_of(std::shared_ptr<Allowance> whole, const std::string& holder) {
  std::shared_ptr<Allowance> part = parts_[holder].lock();
  if (!part) parts_[holder] = part = std::make_shared<Allowance>(SIZE_MAX, std::move(whole));
  return part;
}

void ReceiptShelf::put(const std::string& ticket, std::string json, std::shared_ptr<Reservation> room, Time now) {
  by_ticket_[ticket] = kept_.insert(kept_.end(), {ticket, std::move(json), std::move(room), now + kKeptFor});
}

std::optional<std::string> ReceiptShelf::take(const std::string& ticket, Time now) {
  expire(now);
  const auto entry = by_ticket_.extract(ticket);
  if (!entry) return std::nullopt;
  std::string json = std::move(entry.mapped()->json);
  kept_.erase(entry.mapped());
  return json;
}

void ReceiptShelf::expire(Time now) {
  for (; !kept_.empty() && kept_.front().until <= now; kept_.pop_front()) by_ticket_.erase(kept_.front().ticket);
}

}  // namespace tfaas
