#include "host/options.h"

#include <map>
#include <stdexcept>

namespace tfaas::host {

Options parse_options(std::span<char*> arguments) {
  const std::string usage =
      "usage: tfaas-host --data-dir DIR --listen ADDR:PORT [--tls-name NAME]... [--admit PROVIDER]... "
      "[--allow-egress CIDR]...; "
      "`tfaas host start` runs this for you";
  std::map<std::string, std::vector<std::string>> values{
      {"--data-dir", {}}, {"--listen", {}}, {"--tls-name", {}}, {"--admit", {}}, {"--allow-egress", {}}};
  for (size_t i = 0; i < arguments.size(); i += 2) {
    if (!values.contains(arguments[i]) || i + 1 == arguments.size()) throw std::invalid_argument(usage);
    values[arguments[i]].emplace_back(arguments[i + 1]);
  }
  if (values["--data-dir"].size() != 1 || values["--listen"].size() != 1) throw std::invalid_argument(usage);

  const std::optional<Address> listen = Address::parse(values["--listen"][0]);
  if (!listen) throw std::invalid_argument("--listen takes a numeric address and a port, such as 127.0.0.1:8443");
  return {.data_dir = std::filesystem::absolute(values["--data-dir"][0]),
          .listen = *listen,
          .tls_names = values["--tls-name"],
          .admitted_providers = values["--admit"],
          .egress_policy = EgressPolicy(values["--allow-egress"])};
}

}  // namespace tfaas::host
