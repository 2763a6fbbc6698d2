// No tree is built, as one takes up to 50 times the text's size. Tokens are respelt into one buffer in the order that
// they come, and only an object whose members are out of order keeps a note of their places.
#include "enclave/accounting/canonical_json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>
#include <ranges>
#include <vector>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

constexpr size_t kMaxJsonDepth = 1000;
// "1e20" grows to 21 digits.
constexpr size_t kMaxCanonicalBytes = 2 * kMaxValueBytes;

// RFC 8785, 3.2.2.2.
void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view kShortened = "\"\\\b\t\n\f\r";
  constexpr std::string_view kShortForms = "\"\\btnfr";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const size_t index = kShortened.find(c); index != std::string_view::npos) {
      out += {'\\', kShortForms[index]};
    } else {
      out.append("\\u00").append(to_hex({&c, 1}));
    }
  }
  out += '"';
}

// ECMAScript's Number::toString: the shortest digits that give the same double, with an exponent only at the extremes.
void append_json_number(std::string& out, double number) {
  std::array<char, 32> buffer{};
  const auto spell = [&](auto... arguments) {
    return std::string_view(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), arguments...).ptr);
  };
  if (std::abs(number) < 0x1p53 && std::trunc(number) == number) {
    out += spell(static_cast<int64_t>(number));
    return;
  }
  if (number < 0) out += '-';
  const std::string_view scientific = spell(std::abs(number), std::chars_format::scientific);
  const std::string_view mantissa = scientific.substr(0, scientific.find('e'));
  const int exponent = std::stoi(std::string(scientific.substr(mantissa.size() + 1)));
  if (exponent < -6 || exponent > 20) {
    out.append(mantissa).append(exponent < 0 ? "e" : "e+").append(std::to_string(exponent));
    return;
  }
  std::string digits(mantissa);
  std::erase(digits, '.');
  if (exponent < 0) digits.insert(0, static_cast<size_t>(-exponent), '0');
  const auto whole_digits = static_cast<size_t>(std::max(exponent, 0)) + 1;
  if (digits.size() > whole_digits) digits.insert(whole_digits, ".");
  if (digits.size() < whole_digits) digits.resize(whole_digits, '0');
  out += digits;
}

class Canonicalizer final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Canonicalizer(size_t text_bytes) { tokens_.reserve(text_bytes); }

  bool null() override { return add_token("null"); }
  bool boolean(bool value) override { return add_token(value ? "true" : "false"); }
  bool number_integer(int64_t number) override { return add_number(static_cast<double>(number)); }
  bool number_unsigned(uint64_t number) override { return add_number(static_cast<double>(number)); }
  bool number_float(double number, const std::string& /*spelling*/) override { return add_number(number); }
  bool string(std::string& text) override {
    separate();
    append_json_string(tokens_, text);
    return has_room();
  }
  bool start_array(size_t /*count*/) override { return open("["); }
  bool end_array() override { return close(']'); }
  bool start_object(size_t /*count*/) override { return open("{"); }
  bool key(std::string& name) override;
  bool end_object() override;
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const nlohmann::json::exception&) override {
    return false;
  }

  void finish(const std::function<void(ByteView)>& write) {
    std::ranges::sort(reorderings_, {}, [](const Reordering& each) { return each.inside.begin; });
    write_span({0, position()}, write);
  }

 private:
  struct Span {
    uint32_t begin;
    uint32_t end;
  };
  struct Member {
    Span name;  // In `names_`.
    Span tokens;
  };
  struct Level {
    uint32_t first_member;
    uint32_t first_token;
  };
  struct Reordering {
    Span inside;   // Of an object's braces.
    Span members;  // In `reordered_`.
  };

  [[nodiscard]] uint32_t position() const { return static_cast<uint32_t>(tokens_.size()); }
  [[nodiscard]] bool has_room() const { return tokens_.size() <= kMaxCanonicalBytes; }

  void separate() {
    if (!tokens_.empty() && tokens_.back() != '[' && tokens_.back() != '{' && tokens_.back() != ':') tokens_ += ',';
  }
  bool add_token(std::string_view token) {
    separate();
    tokens_ += token;
    return has_room();
  }
  bool add_number(double number) {
    separate();
    append_json_number(tokens_, number);
    return has_room();
  }
  bool open(std::string_view bracket) {
    if (levels_.size() == kMaxJsonDepth || !add_token(bracket)) return false;
    levels_.push_back({static_cast<uint32_t>(members_.size()), position()});
    return true;
  }
  bool close(char bracket) {
    levels_.pop_back();
    tokens_ += bracket;
    return has_room();
  }
  void write_span(Span span, const std::function<void(ByteView)>& write) const;

  std::string tokens_;
  std::vector<Level> levels_;
  // Those of the objects that are open. Deques, as a vector holds three times its size while it grows.
  std::deque<Member> members_;
  std::string names_;
  std::deque<Reordering> reorderings_;
  std::deque<Span> reordered_;
};

bool Canonicalizer::key(std::string& name) {
  if (members_.size() > levels_.back().first_member) members_.back().tokens.end = position();
  separate();
  const auto name_begin = static_cast<uint32_t>(names_.size());
  // Names are in the order of UTF-16, which differs from that of UTF-8 only in having U+E000 to U+FFFF last.
  for (const char c : name) names_ += c == '\xee' ? '\xfe' : c == '\xef' ? '\xff' : c;
  members_.push_back({{name_begin, static_cast<uint32_t>(names_.size())}, {position(), 0}});
  append_json_string(tokens_, name);
  tokens_ += ':';
  return has_room();
}

bool Canonicalizer::end_object() {
  const Level level = levels_.back();
  const std::ranges::subrange members(members_.begin() + level.first_member, members_.end());
  if (members.empty()) return close('}');
  members.back().tokens.end = position();
  const size_t outer_name_bytes = members.front().name.begin;
  const auto name_of = [this](const Member& member) {
    return std::string_view(names_).substr(member.name.begin, member.name.end - member.name.begin);
  };
  if (!std::ranges::is_sorted(members, {}, name_of)) {
    std::ranges::sort(members, {}, name_of);
    const auto first = static_cast<uint32_t>(reordered_.size());
    for (const Member& member : members) reordered_.push_back(member.tokens);
    reorderings_.push_back({{level.first_token, position()}, {first, static_cast<uint32_t>(reordered_.size())}});
  }
  if (std::ranges::adjacent_find(members, {}, name_of) != members.end()) return false;
  members_.resize(level.first_member);
  names_.resize(outer_name_bytes);
  return close('}');
}

void Canonicalizer::write_span(Span span, const std::function<void(ByteView)>& write) const {
  while (true) {
    // Strictly after the start, since a member can start where the inside of its own object does.
    const auto next = std::ranges::upper_bound(reorderings_, span.begin, {},
                                               [](const Reordering& each) { return each.inside.begin; });
    const bool is_within = next != reorderings_.end() && next->inside.begin < span.end;
    write(ByteView(tokens_).substr(span.begin, (is_within ? next->inside.begin : span.end) - span.begin));
    if (!is_within) return;
    for (uint32_t i = next->members.begin; i < next->members.end; ++i) {
      if (i > next->members.begin) write(",");
      write_span(reordered_[i], write);
    }
    span.begin = next->inside.end;
  }
}

}  // namespace

bool write_canonical_json(ByteView text, const std::function<void(ByteView)>& write) {
  // The parser would take a zero for the end of the text.
  if (text.size() > kMaxValueBytes || text.find('\0') != ByteView::npos) return false;
  Canonicalizer canonicalizer(text.size());
  if (!nlohmann::json::sax_parse(text, &canonicalizer)) return false;
  canonicalizer.finish(write);
  return true;
}

}  // namespace tfaas
