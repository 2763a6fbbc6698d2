// The embedded store. Commits that wait at the same time share one write to disk.
#pragma once

#include <memory>

#include "host/store/file_queue.h"
#include "host/store/sqlite_file.h"
#include "host/store/store.h"

namespace tfaas::host {

class SqliteStore : public Store {
 public:
  SqliteStore(uv_loop_t& loop, std::shared_ptr<SqliteFile> file);

  void submit(proto::StoreRequest request, Callback on_reply) override;

 private:
  bool carry_out_together(std::span<FileQueue::Job> jobs);

  std::shared_ptr<SqliteFile> file_;
  FileQueue queue_;
};

}  // namespace tfaas::host
