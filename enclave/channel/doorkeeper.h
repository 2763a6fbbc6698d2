// Decides whether a caller may reach a function, and as whom.
#pragma once

#include "enclave/access/bearer.h"
#include "enclave/registry/registry.h"

namespace tfaas {

struct Pass {
  FunctionRef function;
  // Whom the bearer stands for. Nothing if it did not admit, and the function is public or `provider`'s.
  std::optional<Caller> caller;
};

class Doorkeeper {
 public:
  // Without `jwts`, no JWT admits anyone.
  Doorkeeper(Registry& registry, JwtVerifier* jwts) : registry_(registry), jwts_(jwts) {}

  // A pass, if that takes nothing but memory. It never waits, and never refuses.
  std::optional<Pass> recall(const std::string& function_id, const std::string& provider, std::string_view bearer);
  // Loads the function, but only for a caller who may reach it.
  Task<Result<Pass>> check(std::string function_id, std::string provider, std::string bearer);

 private:
  struct Proof {
    Caller caller;
    Bytes hash;  // The one version that it holds for, or empty for any.
  };

  Task<Result<Pass>> check_with_proof(std::string function_id, std::string bearer);
  Task<Result<Proof>> check_proof(std::string function_id, std::string bearer);

  Registry& registry_;
  JwtVerifier* jwts_;
};

}  // namespace tfaas
