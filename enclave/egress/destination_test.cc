#include "enclave/egress/destination.h"

#include <gtest/gtest.h>

namespace tfaas {
namespace {

bool allows(const Destination& listed, const Destination& wanted) {
  proto::Manifest manifest;
  proto::EgressRule& rule = *manifest.add_egress();
  rule.set_host(listed.host);
  rule.set_port(listed.port);
  rule.set_is_plain(listed.is_plain);
  return is_allowed(wanted, manifest);
}

TEST(DestinationTest, MustMatchARuleInHostPortAndScheme) {
  const Destination rule{"api.example", 443};
  EXPECT_TRUE(allows(rule, rule));
  EXPECT_FALSE(allows(rule, {"api.example", 8443}));
  EXPECT_FALSE(allows(rule, {"api.example", 443, true}));
  for (const char* host : {"a.api.example", "xapi.example", "api.example.evil", ""})
    EXPECT_FALSE(allows(rule, {host, 443})) << host;
  EXPECT_FALSE(is_allowed(rule, {}));
}

TEST(DestinationTest, MatchesAWildcardOnlyBelowItsName) {
  const Destination rule{"*.example", 443};
  EXPECT_TRUE(allows(rule, {"a.example", 443}));
  EXPECT_TRUE(allows(rule, {"a.b.example", 443}));
  for (const char* host : {"example", ".example", "anexample", "*.example", "evil/.example", "evil\r\n.example"}) {
    EXPECT_FALSE(allows(rule, {host, 443})) << host;
  }
  EXPECT_FALSE(allows(rule, {std::string("evil\0.example", 13), 443}));
  EXPECT_FALSE(allows({"*.0.0.1", 443}, {"127.0.0.1", 443}));
}

}  // namespace
}  // namespace tfaas
