#include "host/redis/settings.h"

#include <memory>
#include <set>

namespace tfaas::host::redis {
namespace {

struct Findings {
  size_t answers_due = 0;
  std::set<std::string> warnings;
  bool is_incomplete = false;
};

void judge_settings(const Reply& settings, std::set<std::string>& warnings) {
  const auto is = [&](std::string_view name, std::string_view value) { return settings.field(name).text() == value; };
  if (is("appendonly", "no")) {
    warnings.insert(
        "the store loses acknowledged writes if it restarts. Set `appendonly yes` and `appendfsync always`.");
  } else if (is("appendonly", "yes") && !is("appendfsync", "always")) {
    warnings.insert("the store loses acknowledged writes if its machine fails. Set `appendfsync always`.");
  }
  if (is("no-appendfsync-on-rewrite", "yes")) {
    warnings.insert("the store does not flush writes while it compacts its log. Set `no-appendfsync-on-rewrite no`.");
  }
  // No key of a realm's expires, so the volatile policies never pick one.
  if (settings.field("maxmemory-policy").text().starts_with("allkeys") && !is("maxmemory", "0")) {
    warnings.insert("the store evicts records when it is full. Set `maxmemory-policy noeviction`.");
  }
}

}  // namespace

void check_settings(Client& client, const std::function<void(std::optional<std::vector<std::string>>)>& callback) {
  const auto findings = std::make_shared<Findings>();
  const auto on_answer = [findings, callback](const Reply& settings, const std::string& failure) {
    judge_settings(settings, findings->warnings);
    if (failure.ends_with(kForbiddenError) || failure.ends_with(kUnknownCommandError)) {
      findings->warnings.insert("the store refuses CONFIG GET. Check yourself that it is durable, and evicts no keys.");
    } else if (!failure.empty()) {
      findings->is_incomplete = true;
    }
    if (--findings->answers_due > 0) return;
    if (findings->is_incomplete) return callback(std::nullopt);
    callback(std::vector(findings->warnings.begin(), findings->warnings.end()));
  };
  for (const uint16_t slot : client.sample_slots()) {
    // Before Redis 7, it takes one pattern.
    for (const std::string_view pattern : {"*append*", "maxmemory*"}) {
      ++findings->answers_due;
      client.send({slot, encode({"CONFIG", "GET", pattern})}, on_answer);
    }
  }
  if (findings->answers_due == 0) callback(std::nullopt);
}

}  // namespace tfaas::host::redis
