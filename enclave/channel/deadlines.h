// When each caller times out. All waits of one kind are equally long, so a list for each kind stays in
// order by itself, and every operation takes constant time.
#pragma once

#include <array>
#include <initializer_list>
#include <list>
#include <optional>
#include <unordered_map>

#include "enclave/channel/session.h"
#include "enclave/platform/clock.h"

namespace tfaas {

class Deadlines {
 public:
  // Replaces the connection's last wait. Time never goes back.
  void start(uint64_t connection, Wait wait, Time now);
  void remove(uint64_t connection);

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] Time next() const;
  [[nodiscard]] std::optional<uint64_t> any_expired(Time now) const;
  [[nodiscard]] std::optional<uint64_t> longest_waiting(std::initializer_list<Wait> waits) const;

 private:
  struct Entry {
    uint64_t connection;
    Wait wait;
    Time since;
  };

  static Time deadline_of(const Entry& entry);
  std::list<Entry>& list_of(Wait wait) { return lists_.at(static_cast<size_t>(wait)); }

  std::array<std::list<Entry>, static_cast<size_t>(Wait::kLeaving) + 1> lists_;
  std::unordered_map<uint64_t, std::list<Entry>::iterator> entries_;
};

}  // namespace tfaas
