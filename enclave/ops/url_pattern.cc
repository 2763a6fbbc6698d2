// ada turns a URL pattern into the text of regular expressions. JavaScript compiles and runs them, where
// they can be interrupted and their memory is counted.
#include <ada.h>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

// Compiling takes quadratic time, and cannot be interrupted.
constexpr size_t kMaxPatternBytes = 16 * 1024;

using Init = ada::url_pattern_init;
constexpr std::array kComponents{&Init::protocol, &Init::username, &Init::password, &Init::hostname,
                                 &Init::port,     &Init::pathname, &Init::search,   &Init::hash};

// Runs nothing. While it compiles, ada asks only whether the protocol matches a special scheme, such as
// https. The caller guesses the answer, and checks its guess against the result.
template <bool kIsSpecial>
struct RegexText {
  using regex_type = std::string;
  static std::optional<std::string> create_instance(std::string_view source, bool) { return std::string(source); }
  static bool regex_match(std::string_view, const std::string&) { return kIsSpecial; }
  static std::optional<std::vector<std::optional<std::string>>> regex_search(std::string_view, const std::string&) {
    return {};
  }
};

std::optional<std::string> component_at(const Arguments& arguments, int index, bool is_pattern) {
  if (!arguments.has(index)) return {};
  std::string text = arguments.utf8(index);
  if (is_pattern && text.size() > kMaxPatternBytes)
    throw Error{"TypeError", "A URL pattern may be at most 16 KiB long"};
  arguments.reserve(text.size() * 6);
  return text;
}

// From the first arguments: a base URL, then each component.
Init init_in(const Arguments& arguments, bool is_pattern) {
  Init init;
  int index = 0;
  init.base_url = component_at(arguments, index++, is_pattern);
  for (const auto component : kComponents) init.*component = component_at(arguments, index++, is_pattern);
  return init;
}

template <typename Component>
std::string regex_of(const Component& component) {
  using Type = ada::url_pattern_component_type;
  if (component.type == Type::REGEXP) return component.regexp;
  if (component.type == Type::FULL_WILDCARD) return "^(.*)$";
  return "^" + ada::url_pattern_helpers::escape_regexp_string(component.exact_match_value) + "$";
}

template <bool kIsSpecial>
Value compile(std::variant<std::string_view, Init> input, const std::string_view* base) {
  const auto pattern = ada::parse_url_pattern<RegexText<kIsSpecial>>(std::move(input), base);
  if (!pattern) return {};
  List components;
  for (const auto* component : {&pattern->protocol_component, &pattern->username_component,
                                &pattern->password_component, &pattern->hostname_component, &pattern->port_component,
                                &pattern->pathname_component, &pattern->search_component, &pattern->hash_component}) {
    List fields;
    fields.emplace_back(Utf8{component->pattern});
    fields.emplace_back(Utf8{regex_of(*component)});
    fields.emplace_back(component->has_regexp_groups);
    for (const std::string& name : component->group_name_list) fields.emplace_back(Utf8{name});
    components.emplace_back(std::move(fields));
  }
  return components;
}

// (base, ...8 components, text instead of those, isSpecial) -> [pattern, regex, hasRegExpGroups, ...names][], or
// undefined
Value compile_url_pattern(const Arguments& arguments) {
  const Init init = init_in(arguments, true);
  const std::optional<std::string> text = component_at(arguments, 9, true);
  const auto run = arguments.boolean(10) ? compile<true> : compile<false>;
  if (!text) return run(init, nullptr);
  if (!init.base_url) return run(std::string_view(*text), nullptr);
  const std::string_view base = *init.base_url;
  return run(std::string_view(*text), &base);
}

// (base, ...8 components) -> the components as a URL would spell them, or undefined
Value canonical_url_components(const Arguments& arguments) {
  const auto init = Init::process(init_in(arguments, false), Init::process_type::url, "", "", "", "", "", "", "", "");
  if (!init) return {};
  List components;
  for (const auto component : kComponents) components.emplace_back(Utf8{((*init).*component).value_or("")});
  return components;
}

}  // namespace

std::span<const Op> url_pattern_ops() {
  static constexpr std::array kOps{Op{"compileUrlPattern", compile_url_pattern},
                                   Op{"canonicalUrlComponents", canonical_url_components}};
  return kOps;
}

}  // namespace tfaas::ops
