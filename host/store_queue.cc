#include "host/store_queue.h"

#include <utility>

#include "boundary/layout.h"
#include "host/log.h"
#include "host/uv_handle.h"

namespace tfaas::host {

StoreQueue::StoreQueue(uv_loop_t& loop, const DataFolder& folder)
    : loop_(loop), folder_(folder), store_(folder.store()) {
  work_.data = this;
}

void StoreQueue::submit(proto::StoreRequest request, Callback on_reply) {
  waiting_.push_back({std::move(request), std::move(on_reply)});
  start_batch();
}

void StoreQueue::after_pending(const std::function<void()>& callback) {
  submit({}, [callback](const proto::StoreReply&) { callback(); });
}

void StoreQueue::start_batch() {
  if (!running_.empty() || waiting_.empty()) return;
  running_.swap(waiting_);
  const auto run = [](uv_work_t* work) {
    auto* self = owner_of<StoreQueue>(work);
    for (Job& job : self->running_) self->carry_out(job.request, job.reply);
  };
  uv_queue_work(&loop_, &work_, run, [](uv_work_t* work, int) { owner_of<StoreQueue>(work)->finish_batch(); });
}

void StoreQueue::finish_batch() {
  for (Job& job : std::exchange(running_, {})) job.on_reply(std::move(job.reply));
  start_batch();
}

void StoreQueue::carry_out(const proto::StoreRequest& request, proto::StoreReply& reply) {
  reply.set_id(request.id());
  try {
    if (request.has_get()) {
      std::optional<std::string> value = store_.get(request.get());
      // The enclave writes no record this long, and would take such a message for a broken ring.
      if (value && value->size() > boundary::kMaxHostMessageBytes / 2) throw StoreDamaged("a record is too long");
      if (value) reply.set_value(std::move(*value));
    } else if (request.has_commit()) {
      store_.commit(request.commit());
    } else if (request.has_save_sealed_realm()) {
      boundary::replace_file(folder_.sealed_realm(), request.save_sealed_realm());
    }
  } catch (const std::runtime_error& error) {
    log("error", error.what());
    // Callers may see this, so it leaves out the operator's paths.
    const std::string_view text = error.what();
    reply.set_error(text.substr(text.rfind(": ") == std::string_view::npos ? 0 : text.rfind(": ") + 2));
    reply.set_is_damaged(dynamic_cast<const StoreDamaged*>(&error) != nullptr);
  }
}

}  // namespace tfaas::host
