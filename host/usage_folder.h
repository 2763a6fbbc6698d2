// The enclave's usage reports, as "<provider>/<sequence>.report". They are the operator's grounds for a bill, so they
// are plain files, which need neither an enclave nor its keys to read. One thread at a time uses this.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

class UsageFolder {
 public:
  explicit UsageFolder(std::filesystem::path path) : path_(std::move(path)) {}

  // These throw std::runtime_error.
  void keep(const proto::KeepUsage& request, proto::StoreReply& reply);
  void get(const proto::GetUsage& request, proto::StoreReply& reply) const;

 private:
  [[nodiscard]] std::filesystem::path folder_of(const std::string& provider) const;
  [[nodiscard]] std::filesystem::path file_of(const std::string& provider, uint64_t sequence) const;
  [[nodiscard]] std::vector<uint64_t> sequences_of(const std::string& provider) const;

  std::filesystem::path path_;
  std::map<std::string, uint64_t> last_sequences_;
};

}  // namespace tfaas::host
