#include "host/options.h"

#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>

#include "host/hex.h"

namespace tfaas::host {
namespace {

constexpr uint32_t kMinMemoryMb = 256;
constexpr const char* kUsage =
    "usage: tfaas-host --data-dir DIR (--listen ADDR:PORT | --init new|join [--council KEY]... [--threshold K] "
    "[--tenant ID] | --backup FILE) [--metrics ADDR:PORT] "
    "[--engine v8|lean] [--mode gramine|simulation|sgx] [--gramine PROGRAM --gramine-dir DIR] "
    "[--memory-mb N] [--log-file FILE] [--tls-name NAME]... [--admit PROVIDER]... [--allow-egress CIDR]... "
    "[--fetcher WORD]... [--disposable yes] [--insecure-mock-fetch ADDR:PORT]; "
    "`tfaas host start` runs this for you";

// Pairs of a name and a value.
class Arguments {
 public:
  explicit Arguments(std::span<char*> arguments) {
    if (arguments.size() % 2 != 0) throw std::invalid_argument(kUsage);
    for (size_t i = 0; i < arguments.size(); i += 2) values_[arguments[i]].emplace_back(arguments[i + 1]);
  }

  std::vector<std::string> take_all(const std::string& name) {
    auto entry = values_.extract(name);
    return entry ? std::move(entry.mapped()) : std::vector<std::string>();
  }

  std::optional<std::string> take(const std::string& name) {
    const std::vector<std::string> values = take_all(name);
    if (values.size() > 1) throw std::invalid_argument(kUsage);
    return values.empty() ? std::nullopt : std::optional(values[0]);
  }

  std::optional<Address> take_address(const std::string& name) {
    const std::optional<std::string> text = take(name);
    if (!text) return std::nullopt;
    if (auto address = Address::parse(*text)) return address;
    throw std::invalid_argument(name + " takes a numeric address and a port, such as 127.0.0.1:8443");
  }

  [[nodiscard]] bool are_all_taken() const { return values_.empty(); }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// Half leaves room for the host, and for an enclave that drains beside its successor.
uint32_t default_memory_mb() {
  const uint64_t cgroup_bytes = uv_get_constrained_memory();
  const uint64_t bytes = std::min(uv_get_total_memory(), cgroup_bytes == 0 ? UINT64_MAX : cgroup_bytes);
  return std::max(kMinMemoryMb, static_cast<uint32_t>((bytes / 2) >> 20U));
}

uint32_t parse_memory_mb(const std::string& text) {
  uint32_t memory_mb = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, memory_mb);
  if (error == std::errc() && stop == end && memory_mb >= kMinMemoryMb) return memory_mb;
  throw std::invalid_argument("--memory-mb takes a whole number, at least " + std::to_string(kMinMemoryMb));
}

// The enclave is the judge of what they mean.
void take_council(Arguments& given, Options& options) {
  for (const std::string& key : given.take_all("--council")) options.council_keys.push_back(from_hex(key).value_or(""));
  const std::string threshold = given.take("--threshold").value_or("0");
  const char* end = threshold.data() + threshold.size();
  const auto [stop, error] = std::from_chars(threshold.data(), end, options.council_threshold);
  if (error != std::errc() || stop != end) throw std::invalid_argument(kUsage);
}

}  // namespace

Options parse_options(std::span<char*> arguments) {
  Arguments given(arguments);
  const std::optional<std::string> memory_mb = given.take("--memory-mb");
  const std::optional<std::string> init = given.take("--init");
  const bool is_init = init == "new" || init == "join";
  Options options{.data_dir = given.take("--data-dir").value_or(""),
                  .listen = given.take_address("--listen"),
                  .metrics = given.take_address("--metrics"),
                  .joins = init == "join",
                  .tenants = is_init ? given.take("--tenant").value_or("") : "",
                  .ignores_store = given.take("--ignore-store") == "yes",
                  .tls_names = given.take_all("--tls-name"),
                  .admitted_providers = given.take_all("--admit"),
                  .egress_policy = EgressPolicy(given.take_all("--allow-egress")),
                  .memory_mb = memory_mb ? parse_memory_mb(*memory_mb) : default_memory_mb(),
                  .engine = given.take("--engine").value_or("v8"),
                  .mode = given.take("--mode").value_or("emulated"),
                  .gramine = given.take("--gramine").value_or(""),
                  .gramine_dir = given.take("--gramine-dir").value_or(""),
                  .log_file = given.take("--log-file").value_or(""),
                  .max_descriptors = static_cast<size_t>(sysconf(_SC_OPEN_MAX)),
                  .fetcher = given.take_all("--fetcher")};
  if (is_init) take_council(given, options);
  options.backup = given.take("--backup").value_or("");
  options.fetch_mock = given.take_address("--insecure-mock-fetch");
  options.is_disposable = given.take("--disposable") == "yes";
  if (options.fetch_mock && (options.mode != "emulated" || !options.fetch_mock->is_loopback()))
    throw std::invalid_argument("--insecure-mock-fetch takes a loopback address, and only in the mode emulated");
  const int tasks = (is_init ? 1 : 0) + (options.listen ? 1 : 0) + (options.backup.empty() ? 0 : 1);
  if (!given.are_all_taken() || options.data_dir.empty() || tasks != 1) {
    throw std::invalid_argument(kUsage);
  }
  if (options.engine != "v8" && options.engine != "lean") throw std::invalid_argument(kUsage);
  const bool has_gramine = !options.gramine.empty();
  const bool is_on_sdk = options.engine == "lean" && (options.mode == "simulation" || options.mode == "sgx");
  const bool is_on_gramine = options.engine == "v8" && (options.mode == "gramine" || options.mode == "sgx");
  if (has_gramine ? !is_on_gramine || options.gramine_dir.empty() : !is_on_sdk && options.mode != "emulated") {
    throw std::invalid_argument(kUsage);
  }
  options.data_dir = std::filesystem::absolute(options.data_dir);
  return options;
}

}  // namespace tfaas::host
