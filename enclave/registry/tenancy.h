// Which functions a realm may hold. The operator has no say in this once the realm is made.
#pragma once

#include <string>

#include "enclave/registry/function.h"

namespace tfaas {

struct RealmTenancy {
  std::string tenants;  // As in Claims.
  // Lets a realm that is for anyone take a function that demands less company, so that it can be tried out.
  bool is_for_development = false;

  [[nodiscard]] Result<> check_provider(const std::string& provider) const;
  [[nodiscard]] Result<> check_function(const Function& function) const;
};

}  // namespace tfaas
