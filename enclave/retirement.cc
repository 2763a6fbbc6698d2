#include "enclave/retirement.h"

namespace tfaas {

void Retirement::ask_for_successor() {
  if (std::exchange(has_asked_, true)) return;
  registry_.stop_commits().then([this](Ok) {
    proto::EnclaveMessage message;
    message.mutable_worn();
    host_.send(message);
  });
}

void Retirement::drain(Time now, Duration grace) {
  if (next_alarm_ != Time::max()) return;
  has_asked_ = true;
  grace_end_ = now + grace;
  next_alarm_ = now;
  connections_.go_away();
}

void Retirement::supervise(Time now, bool has_scheduled_runs) {
  if (next_alarm_ == Time::max()) return;
  next_alarm_ = now + std::chrono::milliseconds(5);
  if (!grace_end_ || (now < *grace_end_ && (connections_.caller_count() > 0 || has_scheduled_runs))) return;
  grace_end_.reset();
  connections_.refuse_requests();
  close_store().then([this](Ok) { release(); });
}

Task<Ok> Retirement::close_store() {
  co_await registry_.recordings().settle();
  co_await registry_.stop_commits();
  co_await registry_.logs().close();
  co_return co_await registry_.recordings().close();
}

// A read of logs may have turned to the registry since commits stopped.
void Retirement::release() {
  registry_.stop_commits().then([this](Ok) {
    is_released_ = true;
    proto::EnclaveMessage message;
    message.mutable_released();
    host_.send(message);
  });
}

}  // namespace tfaas
