#include "enclave/scheduler/call_queue.h"

#include <algorithm>

#include "enclave/scheduler/failures.h"

namespace tfaas {

// Callers from outside cannot crowd out the calls of chains that have begun.
bool CallQueue::is_full(size_t depth) {
  const auto count = [&] { return depth == 0 ? size_ : size_ - by_depth_[0].size(); };
  if (count() < kMaxWaitingCalls) return false;
  for (std::deque<CallRef>& calls : by_depth_)
    std::erase_if(calls, [](const CallRef& call) { return !call->is_awaited(); });
  recount();
  return count() >= kMaxWaitingCalls;
}

void CallQueue::push(CallRef call) {
  const size_t depth = call->depth;
  if (depth >= by_depth_.size()) by_depth_.resize(depth + 1);
  by_depth_[depth].push_back(std::move(call));
  recount();
}

CallRef CallQueue::pop(size_t depth) {
  CallRef call = std::move(by_depth_[depth].front());
  by_depth_[depth].pop_front();
  recount();
  return call;
}

void CallQueue::recount() {
  size_ = deepest_ = 0;
  for (size_t depth = 0; depth < by_depth_.size(); ++depth) {
    size_ += by_depth_[depth].size();
    if (!by_depth_[depth].empty()) deepest_ = depth;
  }
}

CallRef CallQueue::start() {
  ++running_count_;
  return pop(deepest_);
}

Time CallQueue::next_deadline() const {
  Time deadline = Time::max();
  for (const std::deque<CallRef>& calls : by_depth_) {
    if (!calls.empty()) deadline = std::min(deadline, calls.front()->deadline);
  }
  return deadline;
}

void CallQueue::expire(Time now) {
  const auto is_over = [now](const CallRef& call) { return call->deadline <= now || !call->is_awaited(); };
  for (size_t depth = 0; depth <= deepest_; ++depth) {
    while (!by_depth_[depth].empty() && is_over(by_depth_[depth].front())) {
      const CallRef call = pop(depth);
      call->finish(timed_out(*call, false));
    }
  }
}

void CallQueue::fail_all(const Failure& failure) {
  while (size_ > 0) pop(deepest_)->finish(failure);
}

}  // namespace tfaas
