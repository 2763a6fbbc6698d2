// Decides whether a caller may reach a function, and as whom.
#pragma once

#include "enclave/access/bearer.h"
#include "enclave/registry/registry.h"

namespace tfaas {

// As in CallRequest.
struct Visitor {
  std::string provider;
  std::string bearer;
  Bytes signer;
};

struct Pass {
  FunctionRef function;
  // Whom the bearer or the signer stands for. Nothing if the function is public or `provider`'s, and neither did.
  std::optional<Caller> caller;
};

class Doorkeeper {
 public:
  // Without `jwts`, no JWT admits anyone.
  Doorkeeper(Registry& registry, JwtVerifier* jwts) : registry_(registry), jwts_(jwts) {}

  // A pass, if that takes nothing but memory. It never waits, and never refuses.
  std::optional<Pass> recall(const std::string& function_id, const std::string& provider, std::string_view bearer);
  // Loads the function, but only for a caller who may reach it.
  Task<Result<Pass>> check(std::string function_id, Visitor visitor);

 private:
  struct Proof {
    Caller caller;
    Bytes hash;  // The one version that it holds for, or empty for any.
  };

  Task<Result<Pass>> check_with_proof(std::string function_id, Visitor visitor);
  Task<Result<Proof>> check_proof(std::string function_id, Visitor visitor);

  Registry& registry_;
  JwtVerifier* jwts_;
};

}  // namespace tfaas
