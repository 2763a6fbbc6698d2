// URLs and query strings, on the copy of ada that is inside libnode.
#include <algorithm>
#include <cstddef>
#include <cstdint>

extern "C" {
#include <ada_c.h>
}

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

using Owned = std::unique_ptr<void, void (*)(void*)>;

// Percent-encoding triples a text, and both ada and the result hold copies of it.
std::string text_at(const Arguments& arguments, int index) {
  std::string text = arguments.utf8(index);
  arguments.reserve(text.size() * 6);
  return text;
}

Owned parse(const std::string& input) { return {ada_parse(input.data(), input.size()), ada_free}; }

Owned parse_href(const Arguments& arguments) {
  Owned url = parse(text_at(arguments, 0));
  if (!ada_is_valid(url.get())) throw Error{"TypeError", "Invalid URL"};
  return url;
}

// In the order of `Parts` in enclave/api/web/url/url.ts. All are ASCII.
Value parts_of(const Owned& url) {
  if (!ada_is_valid(url.get())) return {};
  static constexpr std::array kGetters{ada_get_href,   ada_get_protocol, ada_get_username, ada_get_password,
                                       ada_get_host,   ada_get_hostname, ada_get_port,     ada_get_pathname,
                                       ada_get_search, ada_get_hash};
  List parts;
  parts.reserve(kGetters.size());
  for (const auto get : kGetters) {
    const ada_string part = get(url.get());
    parts.emplace_back(Latin1{Bytes(ByteView(part.data, part.length))});
  }
  return parts;
}

// (input, base?) -> parts, or undefined
Value parse_url(const Arguments& arguments) {
  const std::string input = text_at(arguments, 0);
  if (!arguments.has(1)) return parts_of(parse(input));
  const std::string base = text_at(arguments, 1);
  return parts_of({ada_parse_with_base(input.data(), input.size(), base.data(), base.size()), ada_free});
}

// (href, value) -> parts. A value that is not valid changes nothing.
template <auto kSet>
Value set_part(const Arguments& arguments) {
  const Owned url = parse_href(arguments);
  const std::string value = text_at(arguments, 1);
  kSet(url.get(), value.data(), value.size());
  return parts_of(url);
}

Value url_origin(const Arguments& arguments) {
  const ada_owned_string origin = ada_get_origin(parse_href(arguments).get());
  Latin1 copy{Bytes(ByteView(origin.data, origin.length))};
  ada_free_owned_string(origin);
  return copy;
}

// (query) -> [name, value][]. Skips one leading "?".
Value parse_query(const Arguments& arguments) {
  const std::string query = text_at(arguments, 0);
  constexpr size_t kPairBytes = 256;
  arguments.reserve(static_cast<size_t>(std::ranges::count(query, '&')) * kPairBytes);
  const Owned parameters(ada_parse_search_params(query.data(), query.size()), ada_free_search_params);
  const Owned entries(ada_search_params_get_entries(parameters.get()), ada_free_search_params_entries_iter);
  List pairs;
  while (ada_search_params_entries_iter_has_next(entries.get())) {
    const auto [name, value] = ada_search_params_entries_iter_next(entries.get());
    List pair;
    for (const ada_string& text : {name, value}) pair.emplace_back(Utf8{Bytes(ByteView(text.data, text.length))});
    pairs.emplace_back(std::move(pair));
  }
  return pairs;
}

}  // namespace

std::span<const Op> url_ops() {
  static constexpr std::array kOps{
      Op{"parseUrl", parse_url},
      Op{"urlOrigin", url_origin},
      Op{"parseQuery", parse_query},
      Op{"setUrlProtocol", set_part<ada_set_protocol>},
      Op{"setUrlUsername", set_part<ada_set_username>},
      Op{"setUrlPassword", set_part<ada_set_password>},
      Op{"setUrlHost", set_part<ada_set_host>},
      Op{"setUrlHostname", set_part<ada_set_hostname>},
      Op{"setUrlPort", set_part<ada_set_port>},
      Op{"setUrlPathname", set_part<ada_set_pathname>},
      Op{"setUrlSearch", set_part<ada_set_search>},
      Op{"setUrlHash", set_part<ada_set_hash>},
  };
  return kOps;
}

}  // namespace tfaas::ops
