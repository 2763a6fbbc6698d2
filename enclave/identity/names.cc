#include "enclave/identity/names.h"

#include <algorithm>
#include <ranges>

#include "enclave/base/bytes.h"

namespace tfaas {
namespace {

constexpr size_t kProviderIdLength = 32;

}  // namespace

bool is_provider_id(std::string_view text) { return text.size() == kProviderIdLength && from_hex(text); }

bool is_function_name(std::string_view text) {
  const auto is_allowed = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-'; };
  return !text.empty() && text.size() <= 63 && std::ranges::all_of(text, is_allowed);
}

bool is_function_id(std::string_view text) {
  return text.find('/') == kProviderIdLength && is_provider_id(provider_of(text)) &&
         is_function_name(text.substr(kProviderIdLength + 1));
}

bool is_secret_name(std::string_view text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  const auto is_allowed = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
  return !text.empty() && text.size() <= 128 && is_letter(text[0]) && std::ranges::all_of(text, is_allowed);
}

bool is_host_name(std::string_view name) {
  const auto is_label = [](const auto& label) { return !label.empty() && label.size() <= 63; };
  return !name.empty() && name.size() <= 253 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string_view::npos &&
         std::ranges::all_of(std::views::split(name, '.'), is_label);
}

std::string describe_tenants(const std::string& tenants) {
  if (tenants.empty()) return "anyone";
  return (is_provider_id(tenants) ? "the provider " : "the function ") + tenants + " alone";
}

}  // namespace tfaas
