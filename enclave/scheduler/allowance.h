// Bounds the bytes that wait outside sandboxes: for the enclave, for each provider in it, and for each function.
//
// A part may hold only as much as is left free in its whole. So one that floods gets half at most, the next a
// quarter, and there is always room for one that asks for little.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

namespace tfaas {

class Allowance {
 public:
  explicit Allowance(size_t limit_bytes, std::shared_ptr<Allowance> whole = nullptr)
      : limit_bytes_(limit_bytes), whole_(std::move(whole)) {}

  [[nodiscard]] size_t room_bytes() const {
    const size_t most_bytes = std::min(limit_bytes_, whole_ ? whole_->room_bytes() : SIZE_MAX);
    return most_bytes - std::min(most_bytes, used_bytes_);
  }

 private:
  friend class Reservation;

  size_t limit_bytes_;
  size_t used_bytes_ = 0;
  std::shared_ptr<Allowance> whole_;
};

class Reservation {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { resize(0); }

  // Once, before any bytes are held.
  void draw_on(std::shared_ptr<Allowance> allowance) { allowance_ = std::move(allowance); }
  [[nodiscard]] size_t size_bytes() const { return size_bytes_; }

  // False, and nothing changes, if there is no room.
  bool resize(size_t size_bytes) {
    if (!allowance_) return true;
    if (size_bytes > size_bytes_ && size_bytes - size_bytes_ > allowance_->room_bytes()) return false;
    for (Allowance* part = allowance_.get(); part != nullptr; part = part->whole_.get())
      part->used_bytes_ += size_bytes - size_bytes_;
    size_bytes_ = size_bytes;
    return true;
  }

 private:
  std::shared_ptr<Allowance> allowance_;
  size_t size_bytes_ = 0;
};

}  // namespace tfaas
