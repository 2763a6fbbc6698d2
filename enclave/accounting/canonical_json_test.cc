#include "enclave/accounting/canonical_json.h"

#include <gtest/gtest.h>

namespace tfaas {
namespace {

std::string canonical(const std::string& text) {
  std::string out;
  return write_canonical_json(text, [&](ByteView piece) { out += piece; }) ? out : "none";
}

std::string repeated(const std::string& text, size_t count) {
  std::string out;
  for (size_t i = 0; i < count; ++i) out += text;
  return out;
}

TEST(CanonicalJson, SortsMembersAtEveryDepthAndDropsWhiteSpace) {
  EXPECT_EQ(canonical(R"( {"b" : [ {"z":{"y":1,"x":{}},"a":[]}, {"d":"[","c":":"} ], "a":{"n":null,"m":true}, "":0} )"),
            R"({"":0,"a":{"m":true,"n":null},"b":[{"a":[],"z":{"x":{},"y":1}},{"c":":","d":"["}]})");
}

TEST(CanonicalJson, SortsNamesByTheirUtf16AndNotTheirSpelling) {
  EXPECT_EQ(canonical(R"({"\ufb33":1,"\ud83d\ude00":2,"\u20ac":3,"1":4,"\r":5})"),
            "{\"\\r\":5,\"1\":4,\"\u20ac\":3,\"\U0001f600\":2,\"\ufb33\":1}");
}

TEST(CanonicalJson, EscapesOnlyWhatJsonMust) {
  EXPECT_EQ(canonical(R"("\u0041\/\u000a\u0000\u001F\u007f\u0022\\\b")"), "\"A/\\n\\u0000\\u001f\x7f\\\"\\\\\\b\"");
}

TEST(CanonicalJson, SpellsNumbersAsJavaScriptDoes) {
  EXPECT_EQ(canonical("[2.0,-0,-0.0,4.50,2e-3,1e-6,1e-7,1E30,1e20,1e21,-1.5e300,5e-324,1e-999,333333333.33333329]"),
            "[2,0,0,4.5,0.002,0.000001,1e-7,1e+30,100000000000000000000,1e+21,-1.5e+300,5e-324,0,333333333.3333333]");
  EXPECT_EQ(canonical("[9007199254740993,18446744073709551615,-9223372036854775807,295147905179352825856]"),
            "[9007199254740992,18446744073709552000,-9223372036854776000,295147905179352830000]");
}

TEST(CanonicalJson, HasNoFormForWhatReadersTakeInDifferentWays) {
  for (const char* text : {"", "{", "1 2", "[1,]", "1e999", R"("\ud800")", R"("\udc00")", "\"\xff\"",
                           R"({"a":1,"a":1})", R"([{"a":1,"b":2,"\u0061":3}])"}) {
    EXPECT_EQ(canonical(text), "none") << text;
  }
  EXPECT_EQ(canonical(std::string("1\0002", 3)), "none");
}

TEST(CanonicalJson, StopsAtItsLimits) {
  EXPECT_EQ(canonical(repeated(R"({"b":0,"a":)", 1000) + "1" + repeated("}", 1000)),
            repeated(R"({"a":)", 1000) + "1" + repeated(R"(,"b":0})", 1000));
  EXPECT_EQ(canonical(repeated("[", 1001) + repeated("]", 1001)), "none");
  EXPECT_EQ(canonical("[" + repeated("1e20,", 3'100'000) + "1]"), "none");
}

}  // namespace
}  // namespace tfaas
