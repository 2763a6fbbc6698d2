// Which provider the operator lets use which host name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "enclave/base/result.h"
#include "tfaas/boundary.pb.h"

namespace tfaas {

// The one spelling of an SNI or a Host: in lower case, with no port and no final dot.
std::string hostname_of(std::string_view authority);

class Grants {
 public:
  explicit Grants(std::vector<std::string> realm_names) : realm_names_(std::move(realm_names)) {}

  // Leaves out what may not be granted, whatever the host says.
  void replace(const proto::Admission& admission);

  [[nodiscard]] bool is_empty() const { return providers_.empty(); }
  // Empty if it is nobody's.
  [[nodiscard]] std::string_view provider_of(std::string_view hostname) const;
  [[nodiscard]] Result<> check(const std::string& provider, const std::string& hostname) const;

 private:
  [[nodiscard]] Result<> check_name(const std::string& hostname) const;

  std::vector<std::string> realm_names_;
  std::map<std::string, std::string, std::less<>> providers_;
};

}  // namespace tfaas
