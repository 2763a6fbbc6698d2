// One commit's changes to stored logs, with the count that bounds each provider's.
#pragma once

#include <map>
#include <string>

#include "enclave/storage/journal.h"
#include "tfaas/logs.pb.h"

namespace tfaas {

Task<Result<Journal>> open_log(Records* records, const std::string& id);

class LogBatch {
 public:
  explicit LogBatch(Records& records) : records_(records), batch_(records) {}

  // At most one of these for each function.
  Task<Result<>> append(std::string id, Backlog backlog, int64_t now_ms);
  Task<Result<>> remove(std::string id);

  Records::Batch finish();

 private:
  Task<Result<uint64_t*>> usage_of(std::string provider);

  Records& records_;
  Records::Batch batch_;
  std::map<std::string, uint64_t> bytes_by_provider_;
};

// For an upgrade or a restore. Logs that are damaged stay behind, and stop neither.
Task<Result<>> move_log(Records* source, std::string id, Records::Batch* batch);
Task<Result<>> move_log_usage(Records* source, std::string provider, Records::Batch* batch);

}  // namespace tfaas
