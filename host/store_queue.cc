#include "host/store_queue.h"

#include <utility>

#include "boundary/files.h"
#include "boundary/layout.h"
#include "host/uv_handle.h"

namespace tfaas::host {

StoreQueue::StoreQueue(uv_loop_t& loop, const Log& log, Counters& counters)
    : loop_(loop), log_(log), counters_(counters) {
  work_.data = this;
}

void StoreQueue::submit(std::shared_ptr<State> state, proto::StoreRequest request, Callback on_reply) {
  std::shared_ptr<SqliteStore> store = request.is_for_source() ? state->source : state->store;
  if (state->is_frozen && !request.has_get()) store.reset();
  waiting_.push_back({std::move(state), std::move(store), std::move(request), std::move(on_reply)});
  start_batch();
}

void StoreQueue::submit(UsageFolder& usage, proto::StoreRequest request, Callback on_reply) {
  waiting_.push_back({.request = std::move(request), .on_reply = std::move(on_reply), .usage = &usage});
  start_batch();
}

void StoreQueue::after_pending(const std::function<void()>& callback) {
  waiting_.push_back({.on_reply = [callback](const proto::StoreReply&) { callback(); }});
  start_batch();
}

void StoreQueue::start_batch() {
  if (!running_.empty() || waiting_.empty()) return;
  running_.swap(waiting_);
  const auto run = [](uv_work_t* work) {
    for (Job& job : owner_of<StoreQueue>(work)->running_) carry_out(job);
  };
  uv_queue_work(&loop_, &work_, run, [](uv_work_t* work, int) { owner_of<StoreQueue>(work)->finish_batch(); });
}

void StoreQueue::finish_batch() {
  for (Job& job : std::exchange(running_, {})) {
    if (!job.failure.empty()) {
      ++counters_.store_errors;
      log_.error(job.failure);
    } else if (job.request.has_get()) {
      ++counters_.store_reads;
    } else if (job.request.has_commit() && job.store) {
      ++counters_.store_commits;
    }
    job.on_reply(std::move(job.reply));
  }
  start_batch();
}

void StoreQueue::carry_out(Job& job) {
  const proto::StoreRequest& request = job.request;
  proto::StoreReply& reply = job.reply;
  reply.set_id(request.id());
  if (!job.store && job.usage == nullptr) return reply.set_error("an upgrade or a restore is under way");
  try {
    if (request.has_keep_usage()) {
      job.usage->keep(request.keep_usage(), reply);
    } else if (request.has_get_usage()) {
      job.usage->get(request.get_usage(), reply);
    } else if (request.has_get()) {
      std::optional<std::string> value = job.store->get(request.get());
      // The enclave writes no record this long, and would take such a message for a broken ring.
      if (value && value->size() > boundary::kMaxHostMessageBytes / 2) throw StoreDamaged("a record is too long");
      if (value) reply.set_value(std::move(*value));
    } else if (request.has_commit()) {
      reply.set_is_conflict(!job.store->commit(request.commit()));
    } else if (request.has_save_sealed_realm()) {
      boundary::replace_file(job.state->folder.sealed_realm(), request.save_sealed_realm());
    }
  } catch (const std::runtime_error& error) {
    job.failure = error.what();
    // Callers may see this, so it leaves out the operator's paths.
    const std::string_view text = error.what();
    reply.set_error(text.substr(text.rfind(": ") == std::string_view::npos ? 0 : text.rfind(": ") + 2));
    reply.set_is_damaged(dynamic_cast<const StoreDamaged*>(&error) != nullptr);
  }
}

}  // namespace tfaas::host
