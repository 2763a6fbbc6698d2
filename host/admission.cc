#include "host/admission.h"

#include <algorithm>
#include <stdexcept>

#include "boundary/files.h"
#include "boundary/layout.h"
#include "tfaas/host.pb.h"

namespace tfaas::host {
namespace {

proto::Quota quota_of(uint64_t max_functions, uint64_t max_bytes) {
  proto::Quota quota;
  quota.set_max_functions(max_functions);
  quota.set_max_bytes(max_bytes);
  return quota;
}

bool is_provider_id(const std::string& name) {
  return name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

void apply_rule(const std::filesystem::path& path, proto::Admission& admission) {
  const std::optional<std::string> stored = boundary::read_file(path);
  if (!stored) return;
  proto::ProviderRule rule;
  if (!rule.ParseFromString(*stored) || rule.format_version() != 1) {
    throw std::runtime_error(path.string() +
                             " is damaged, or from a newer tfaas. Allow or deny that provider again, or upgrade.");
  }
  const std::string provider = path.filename();
  if (rule.is_allowed()) {
    (*admission.mutable_providers())[provider] = quota_of(rule.max_functions(), rule.max_bytes());
  } else {
    admission.mutable_providers()->erase(provider);
    admission.add_denied_providers(provider);
  }
}

void apply_grant(const std::filesystem::path& path, proto::Admission& admission) {
  const std::optional<std::string> stored = boundary::read_file(path);
  if (!stored) return;
  proto::DomainGrant grant;
  if (!grant.ParseFromString(*stored) || grant.format_version() != 1 || !is_provider_id(grant.provider())) {
    throw std::runtime_error(path.string() + " is damaged, or from a newer tfaas. Grant that name again, or upgrade.");
  }
  if (std::ranges::count(admission.denied_providers(), grant.provider()) == 0)
    (*admission.mutable_domains())[path.filename().string()] = grant.provider();
}

// A command's draft starts with a dot.
void apply_grants(const std::filesystem::path& folder, proto::Admission& admission) {
  if (!std::filesystem::exists(folder)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos)
      apply_grant(entry.path(), admission);
  }
}

}  // namespace

proto::Admission read_admission(const std::filesystem::path& folder, const Options& options) {
  proto::Admission admission;
  const proto::Quota roomy = quota_of(100'000, uint64_t{16} << 30U);
  for (const std::string& provider : options.admitted_providers) (*admission.mutable_providers())[provider] = roomy;
  admission.mutable_operators()->Assign(options.admitted_providers.begin(), options.admitted_providers.end());
  // Whoever can deploy can use the machine, so a host that others can reach is never open to all.
  if (options.admitted_providers.empty() && options.listen && options.listen->is_loopback()) {
    *admission.mutable_others() = roomy;
  }
  if (!std::filesystem::exists(folder)) return admission;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    // Any other file is a command's draft.
    if (is_provider_id(entry.path().filename())) apply_rule(entry.path(), admission);
  }
  apply_grants(folder / "domains", admission);
  if (admission.ByteSizeLong() > boundary::kMaxHostMessageBytes / 2) {
    throw std::runtime_error(folder.string() + " names too many providers or domains. Remove the files of some.");
  }
  return admission;
}

}  // namespace tfaas::host
