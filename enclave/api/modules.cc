#include "enclave/api/modules.h"

#include <map>

namespace tfaas {
namespace {

// Each module's name, then its source, each ended by a zero byte.
constexpr unsigned char kArchive[] = {
#embed "modules.bin"
};

std::map<std::string_view, std::string_view> index_archive() {
  std::string_view rest(reinterpret_cast<const char*>(kArchive), sizeof kArchive);
  const auto take_field = [&] {
    const std::string_view field = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(field.size() + 1);
    return field;
  };
  std::map<std::string_view, std::string_view> modules;
  while (!rest.empty()) {
    const std::string_view name = take_field();
    modules[name] = take_field();
  }
  return modules;
}

}  // namespace

const std::map<std::string_view, std::string_view>& api_modules() {
  static const auto modules = index_archive();
  return modules;
}

std::optional<std::string_view> find_api_module(std::string_view name) {
  const auto found = api_modules().find(name);
  return found == api_modules().end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tfaas
