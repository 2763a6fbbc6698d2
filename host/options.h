#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/address.h"
#include "host/egress_policy.h"

namespace tfaas::host {

struct Options {
  std::filesystem::path data_dir;
  // Absent for a run that only makes the realm.
  std::optional<Address> listen;
  std::optional<Address> metrics;
  // Such a run gets its realm from another host.
  bool joins = false;
  std::vector<std::string> council_keys;
  uint32_t council_threshold = 0;
  std::string tenants;
  // For a host that is started only to restore a backup over a store that may be damaged.
  bool ignores_store = false;
  std::vector<std::string> tls_names;
  // If there are any, no other provider may deploy without a rule.
  std::vector<std::string> admitted_providers;
  EgressPolicy egress_policy{std::vector<std::string>()};
  uint32_t memory_mb = 0;
  std::string engine = "v8";
  std::string mode = "emulated";
  // In the other modes: Gramine's launcher, and the folder that has the manifest.
  std::filesystem::path gramine;
  std::filesystem::path gramine_dir;
  // The file that stderr is, if it is the host's to rotate.
  std::filesystem::path log_file;
  size_t max_descriptors = 0;
  // The command that fetches collateral, if any.
  std::vector<std::string> fetcher;
  // Set for a run that only writes a backup, beside any host that serves.
  std::filesystem::path backup;
  // A test's mock, which gets every outbound connection.
  std::optional<Address> fetch_mock;
  // When stdin closes, the host ends at once and removes its data folder.
  bool is_disposable = false;
};

// Takes what the arguments leave out from the machine. Throws on wrong usage.
Options parse_options(std::span<char*> arguments);

}  // namespace tfaas::host
