// The keys that functions name by URL. Each version of a function has its own copy, as it has its own roots.
#pragma once

#include <map>

#include "enclave/base/bounded_map.h"
#include "enclave/base/task.h"
#include "enclave/jwt/key_set_fetch.h"

namespace tfaas::jwt {

class KeySets {
 public:
  using Candidates = Task<Result<std::vector<proto::Jwk>>>;

  explicit KeySets(Network& network) : network_(network) {}

  // As candidate_keys(). It fetches keys that are old or lack the token's, but a stranger cannot make it do so often.
  Candidates find(const Function& function, const Token& token, Time now);
  // Ends the fetches that have a result, or have run out of time.
  void advance(Time now);
  [[nodiscard]] bool has_events() const { return has_events_; }
  [[nodiscard]] Time next_alarm() const;

 private:
  struct Known {
    Keys keys;
    Time fetched_at;
    Time next_fetch_at;
    std::optional<Failure> failure;  // Of the last fetch.
  };
  struct Pending {
    std::unique_ptr<KeySetFetch> fetch;
    Time deadline;
    std::vector<std::pair<Token, Candidates>> waiters;
  };

  static Result<std::vector<proto::Jwk>> choose(const Known& known, const Token& token, Time now);
  Known remember(const std::string& name, Result<Keys> result, Time now);

  Network& network_;
  BoundedMap<Known> known_{8 * kMiB};
  std::map<std::string, Pending> pending_;
  bool has_events_ = false;
};

}  // namespace tfaas::jwt
