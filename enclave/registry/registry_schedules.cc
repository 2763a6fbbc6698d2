#include "enclave/registry/registry.h"

namespace tfaas {

Task<Result<Page<proto::ScheduleEntry>>> Registry::read_schedules(std::string after_id) {
  co_return co_await read_tree<Page<proto::ScheduleEntry>>(
      [&] { return read_page<proto::ScheduleEntry>(&tree_, schedule_key(""), after_id); });
}

}  // namespace tfaas
