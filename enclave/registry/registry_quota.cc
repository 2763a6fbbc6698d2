#include "enclave/registry/entries.h"
#include "enclave/registry/quota.h"
#include "enclave/registry/registry.h"

namespace tfaas {

Task<Result<>> Registry::commit_counted(std::string provider, Tree::Changes changes, Records::Batch batch,
                                        int64_t growth_bytes, Growth growth) {
  auto before = co_await read_value<proto::ProviderUsage>(&tree_, usage_key(provider));
  if (!before) co_return before.failure();
  proto::ProviderUsage after = *before;
  after.set_size_bytes(after.size_bytes() + static_cast<uint64_t>(growth_bytes));
  if (growth == Growth::kWithinQuota) {
    if (auto fits = check_quota(admission_, provider, *before, after); !fits) co_return fits;
  }
  changes[usage_key(provider)] = value_unless_empty(after);
  co_return co_await tree_.commit(std::move(changes), std::move(batch));
}

}  // namespace tfaas
