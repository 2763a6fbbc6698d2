#pragma once

#include <map>
#include <optional>
#include <string_view>

namespace tfaas {

// The JavaScript built from a file of enclave/api/, such as "web/url". It is part of the measured program.
const std::map<std::string_view, std::string_view>& api_modules();
std::optional<std::string_view> find_api_module(std::string_view name);

}  // namespace tfaas
