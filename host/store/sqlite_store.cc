#include "host/store/sqlite_store.h"

#include <algorithm>
#include <utility>

namespace tfaas::host {

SqliteStore::SqliteStore(uv_loop_t& loop, std::shared_ptr<SqliteFile> file)
    : file_(std::move(file)),
      queue_(loop, [this](std::span<FileQueue::Job> jobs) { return carry_out_together(jobs); }) {}

void SqliteStore::submit(proto::StoreRequest request, Callback on_reply) {
  const auto work = [this](const proto::StoreRequest& asked, proto::StoreReply& reply) {
    if (!asked.has_get()) return reply.set_is_conflict(!file_->commit(asked.commit()));
    if (std::optional<std::string> value = file_->get(asked.get())) reply.set_value(std::move(*value));
  };
  queue_.submit({work, std::move(request), std::move(on_reply)});
}

bool SqliteStore::carry_out_together(std::span<FileQueue::Job> jobs) {
  if (std::ranges::count_if(jobs, [](const FileQueue::Job& job) { return job.request.has_commit(); }) < 2) return false;
  try {
    file_->in_transaction([&] {
      for (FileQueue::Job& job : jobs) job.work(job.request, job.reply);
    });
    return true;
  } catch (const std::runtime_error&) {
    // So that a commit which is too large for the disk fails no other.
    return false;
  }
}

}  // namespace tfaas::host
