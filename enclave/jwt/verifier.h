// Admits the holders of outside issuers' JWTs. Runs under the enclave's lock.
#pragma once

#include <unordered_map>

#include "enclave/access/bearer.h"
#include "enclave/base/task_mutex.h"
#include "enclave/jwt/key_sets.h"

namespace tfaas::jwt {

class Verifier : public JwtVerifier {
 public:
  // `yield` lets the enclave serve others for a moment.
  Verifier(KeySets& key_sets, Clock& clock, std::function<Task<Ok>()> yield)
      : key_sets_(key_sets), clock_(clock), yield_(std::move(yield)) {}

  std::optional<Caller> recall(const Function& function, std::string_view jwt) override;
  Task<Result<Caller>> verify(FunctionRef function, std::string jwt) override;

 private:
  // One provider's JWTs have their signatures checked one at a time, so a flood of forgeries holds up no other call.
  struct Line {
    TaskMutex mutex;
    size_t length = 0;
  };
  struct Verified {
    Caller caller;
    double until_s;
  };

  Task<Result<>> check_signature(FunctionRef function, std::string_view jwt, const Token* token, Line* line);
  double now_s();

  KeySets& key_sets_;
  Clock& clock_;
  std::function<Task<Ok>()> yield_;
  std::unordered_map<std::string, std::shared_ptr<Line>> lines_;
  BoundedMap<Verified> verified_{8 * kMiB};
};

}  // namespace tfaas::jwt
