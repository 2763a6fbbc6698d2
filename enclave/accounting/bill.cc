#include "enclave/accounting/bill.h"

#include <algorithm>
#include <utility>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

std::string name_in_id(const std::string& function_id) { return function_id.substr(function_id.find('/') + 1); }

}  // namespace

void Tally::add(const Tally& other) {
  calls += other.calls;
  resources.compute += other.resources.compute;
  resources.peak_memory_bytes = std::max(resources.peak_memory_bytes, other.resources.peak_memory_bytes);
  resources.memory_byte_ms += other.resources.memory_byte_ms;
  resources.bytes_in += other.resources.bytes_in;
  resources.bytes_out += other.resources.bytes_out;
}

Bill::~Bill() {
  if (place_ != kUnlisted) ledger_->book(*this);
}

void Bill::open(Ledger& ledger, const FunctionRef& function, Time now) {
  ledger_ = &ledger;
  function_ = function;
  opened_at_ = now;
}

// The provider chose these limits, so they bound what a host can add by stretching its clock.
void Bill::charge(Duration compute, size_t memory_bytes) {
  if (ledger_ == nullptr) return;
  const proto::Manifest& manifest = function_->manifest;
  compute = std::clamp<Duration>(compute, {}, std::chrono::milliseconds(manifest.cpu_ms()) - used_.compute);
  memory_bytes = std::min(memory_bytes, manifest.memory_mb() * kMiB);
  used_.compute += compute;
  used_.peak_memory_bytes = std::max(used_.peak_memory_bytes, memory_bytes);
  used_.memory_byte_ms += static_cast<uint64_t>(static_cast<double>(memory_bytes) *
                                                std::chrono::duration<double, std::milli>(compute).count());
  has_run_ = true;
  ledger_->list(*this);
}

void Bill::count_traffic(size_t bytes_in, size_t bytes_out) {
  used_.bytes_in += bytes_in;
  used_.bytes_out += bytes_out;
  if (has_run_ && ledger_ != nullptr) ledger_->list(*this);
}

void Bill::set_tag(std::string tag) {
  if (!is_closed_ && tag.size() <= kMaxTagBytes) tag_ = std::move(tag);
}

Tally Bill::take_unbooked() {
  const Resources before = std::exchange(booked_, used_);
  return {.calls = std::exchange(is_counted_, true) ? 0U : 1U,
          .resources = {.compute = used_.compute - before.compute,
                        .peak_memory_bytes = used_.peak_memory_bytes,
                        .memory_byte_ms = used_.memory_byte_ms - before.memory_byte_ms,
                        .bytes_in = used_.bytes_in - before.bytes_in,
                        .bytes_out = used_.bytes_out - before.bytes_out}};
}

Ledger::~Ledger() {
  for (Bill* bill : unbooked_) {
    bill->place_ = Bill::kUnlisted;
    bill->ledger_ = nullptr;
  }
}

void Ledger::list(Bill& bill) {
  if (bill.place_ != Bill::kUnlisted) return;
  bill.place_ = unbooked_.size();
  unbooked_.push_back(&bill);
}

void Ledger::book(Bill& bill) {
  unbooked_[bill.place_] = unbooked_.back();
  unbooked_[bill.place_]->place_ = bill.place_;
  unbooked_.pop_back();
  bill.place_ = Bill::kUnlisted;
  tally_for(bill.function_->id, bill.tag_).add(bill.take_unbooked());
}

Tally& Ledger::tally_for(const std::string& function_id, const std::string& tag) {
  if (tag.empty()) return untagged_[function_id];
  Rows& rows = tagged_[std::string(provider_of(function_id))];
  Label label{name_in_id(function_id), tag};
  if (rows.size() >= kMaxTags && !rows.contains(label)) {
    label.tag.clear();
    label.has_excess_tags = true;
  }
  return rows[std::move(label)];
}

std::map<std::string, Ledger::Rows> Ledger::take(Time now) {
  for (size_t i = unbooked_.size(); i-- > 0;) {
    Bill& bill = *unbooked_[i];
    if (bill.is_closed_ || now - bill.opened_at_ >= kPatience) book(bill);
  }
  std::map<std::string, Rows> taken = std::exchange(tagged_, {});
  for (const auto& [id, tally] : std::exchange(untagged_, {}))
    taken[std::string(provider_of(id))][{name_in_id(id)}] = tally;
  return taken;
}

}  // namespace tfaas
