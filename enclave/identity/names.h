// The ids of providers and functions, as attestation.proto defines them.
#pragma once

#include <string>
#include <string_view>

namespace tfaas {

bool is_provider_id(std::string_view text);
bool is_function_name(std::string_view text);
bool is_function_id(std::string_view text);
bool is_secret_name(std::string_view text);
// In lower case, with no final dot.
bool is_host_name(std::string_view name);

// Of a function's id. A provider's id gives itself.
inline std::string_view provider_of(std::string_view id) { return id.substr(0, id.find('/')); }
// `provider` is empty for a caller who has proved nothing.
inline bool is_owner(std::string_view provider, std::string_view function_id) {
  return !provider.empty() && provider_of(function_id) == provider;
}

// The engine that a message names. Those from before there were two name none.
inline std::string engine_named(const std::string& field) { return field.empty() ? "v8" : field; }

// Whom a realm is for, in words. `tenants` is as in Claims.
std::string describe_tenants(const std::string& tenants);

}  // namespace tfaas
