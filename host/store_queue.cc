#include "host/store_queue.h"

#include <utility>

#include "boundary/files.h"
#include "boundary/layout.h"

namespace tfaas::host {
namespace {

// A store that is down fails every request in the same words.
constexpr uint64_t kRepeatFailureMs = 5'000;

std::string_view refusal_of(const State& state, const Store* store, const proto::StoreRequest& request) {
  if (store == nullptr || (state.is_frozen && !request.has_get())) return kFrozenError;
  return partition_of(request) ? "" : "a commit spans partitions";
}

}  // namespace

StoreQueue::StoreQueue(uv_loop_t& loop, const Log& log, Counters& counters)
    : loop_(loop), log_(log), counters_(counters) {}

void StoreQueue::submit(std::shared_ptr<State> state, proto::StoreRequest request, Callback on_reply) {
  const std::shared_ptr<Store> store = request.is_for_source() ? state->source : state->store;
  const uint64_t id = request.id();
  if (const std::string_view refusal = refusal_of(*state, store.get(), request); !refusal.empty()) {
    proto::StoreReply reply;
    reply.set_id(id);
    reply.set_error(refusal);
    return on_reply(std::move(reply));
  }
  if (request.has_save_sealed_realm()) {
    const auto save = [path = state->folder.sealed_realm()](const proto::StoreRequest& asked, proto::StoreReply&) {
      boundary::replace_file(path, asked.save_sealed_realm());
    };
    return files_.submit({save, std::move(request), track(id, nullptr, std::move(state), std::move(on_reply))});
  }
  uint64_t* counter = request.has_get() ? &counters_.store_reads : &counters_.store_commits;
  // A state lets go of its source before it ends.
  std::shared_ptr<void> kept = request.is_for_source() ? std::shared_ptr<void>(store) : std::move(state);
  store->submit(std::move(request), track(id, counter, std::move(kept), std::move(on_reply)));
}

void StoreQueue::submit(UsageFolder& usage, proto::StoreRequest request, Callback on_reply) {
  const auto work = [&usage](const proto::StoreRequest& asked, proto::StoreReply& reply) {
    asked.has_keep_usage() ? usage.keep(asked.keep_usage(), reply) : usage.get(asked.get_usage(), reply);
  };
  Callback tracked = track(request.id(), nullptr, nullptr, std::move(on_reply));
  files_.submit({work, std::move(request), std::move(tracked)});
}

void StoreQueue::after_pending(std::function<void()> callback) {
  groups_.back().on_done = std::move(callback);
  groups_.emplace_back();
  release_groups();
}

StoreQueue::Callback StoreQueue::track(uint64_t id, uint64_t* counter, std::shared_ptr<void> kept, Callback on_reply) {
  Group* group = &groups_.back();
  ++group->pending;
  return [this, id, counter, group, kept = std::move(kept), on_reply = std::move(on_reply)](proto::StoreReply reply) {
    reply.set_id(id);
    // The enclave writes no record this long, and would take such a message for a broken ring.
    if (counter != nullptr && reply.value().size() > boundary::kMaxHostMessageBytes / 2) {
      reply.clear_value();
      reply.set_error("a record is too long");
      reply.set_is_damaged(true);
    }
    if (!reply.error().empty()) {
      note_failure(reply);
    } else if (counter != nullptr) {
      ++*counter;
    }
    on_reply(std::move(reply));
    --group->pending;
    release_groups();
  };
}

void StoreQueue::note_failure(proto::StoreReply& reply) {
  ++counters_.store_errors;
  const std::string failure = reply.error();
  if (failure != last_failure_ || uv_now(&loop_) >= last_failure_ms_ + kRepeatFailureMs) {
    log_.error(failure);
    last_failure_ = failure;
    last_failure_ms_ = uv_now(&loop_);
  }
  // Callers may see this, so it leaves out the operator's paths and addresses.
  if (const size_t colon = failure.rfind(": "); colon != std::string::npos) reply.set_error(failure.substr(colon + 2));
}

void StoreQueue::release_groups() {
  while (groups_.size() > 1 && groups_.front().pending == 0) {
    const std::function<void()> on_done = std::move(groups_.front().on_done);
    groups_.pop_front();
    on_done();
  }
}

}  // namespace tfaas::host
