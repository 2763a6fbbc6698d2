#pragma once

#include <filesystem>

#include "host/options.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

// Who may deploy and under which names, by the rules in `folder` and by how the host was started. Throws if a rule
// cannot be read, as it may be a denial.
proto::Admission read_admission(const std::filesystem::path& folder, const Options& options);

}  // namespace tfaas::host
