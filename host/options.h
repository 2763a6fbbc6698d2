#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "host/address.h"
#include "host/egress_policy.h"

namespace tfaas::host {

struct Options {
  std::filesystem::path data_dir;
  Address listen;
  std::vector<std::string> tls_names;
  std::vector<std::string> admitted_providers;
  EgressPolicy egress_policy;
};

// Throws on wrong usage.
Options parse_options(std::span<char*> arguments);

}  // namespace tfaas::host
