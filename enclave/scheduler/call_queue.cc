#include "enclave/scheduler/call_queue.h"

#include "enclave/scheduler/failures.h"

namespace tfaas {

bool CallQueue::is_full() {
  if (calls_.size() >= kMaxWaitingCalls) std::erase_if(calls_, [](const CallRef& call) { return !call->is_awaited(); });
  return calls_.size() >= kMaxWaitingCalls;
}

CallRef CallQueue::pop() {
  CallRef call = std::move(calls_.front());
  calls_.pop_front();
  return call;
}

void CallQueue::expire(Time now) {
  while (!calls_.empty() && (calls_.front()->deadline <= now || !calls_.front()->is_awaited())) {
    const CallRef call = pop();
    call->finish(timed_out(*call, false));
  }
}

void CallQueue::fail_all(const Failure& failure) {
  while (!calls_.empty()) pop()->finish(failure);
}

}  // namespace tfaas
