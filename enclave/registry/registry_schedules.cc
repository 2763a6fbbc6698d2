#include "enclave/registry/registry.h"

namespace tfaas {

Task<Result<Page<proto::ScheduleEntry>>> Registry::read_schedules(std::string after_id) {
  const Operations::Scope operation(operations_);
  const auto turn = co_await tree_mutex_;
  co_return co_await read_page<proto::ScheduleEntry>(&tree_, schedule_key(""), std::move(after_id));
}

}  // namespace tfaas
