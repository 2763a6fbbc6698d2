#include "host/metrics_text.h"

#include <initializer_list>
#include <sstream>
#include <string_view>

namespace tfaas::host {
namespace {

struct Metric {
  std::string_view name;
  uint64_t value;
  std::string_view help;
};

std::string family_text(std::string_view prefix, std::initializer_list<Metric> metrics) {
  std::ostringstream text;
  for (const auto& [name, value, help] : metrics) {
    text << "# HELP " << prefix << name << ' ' << help << '\n';
    text << "# TYPE " << prefix << name << (name.ends_with("_total") ? " counter\n" : " gauge\n");
    text << prefix << name << ' ' << value << '\n';
  }
  return text.str();
}

std::string host_text(const HostMetrics& host, bool has_stats) {
  const Counters& totals = host.counters;
  return family_text(
      "tfaas_host_",
      {{"ready", host.is_ready ? 1U : 0U, "1 while an enclave takes new connections."},
       {"enclave_answers", has_stats ? 1U : 0U, "1 if the enclave gave its figures in time for this scrape."},
       {"enclaves", host.enclaves, "Enclave processes, with those that start or drain."},
       {"enclave_starts_total", totals.enclave_starts, "Enclave processes started."},
       {"enclave_crashes_total", totals.enclave_crashes, "Enclaves that were ready, and ended without draining."},
       {"enclave_replacements_total", totals.enclave_replacements, "Enclaves told to drain for a successor."},
       {"connections", host.sockets.callers.used(), "Open connections from callers."},
       {"connections_limit", host.sockets.callers.limit(), "How many the limit on open files allows."},
       {"connections_accepted_total", totals.connections_accepted, "Connections accepted from callers."},
       {"outbound_connections", host.sockets.outbound.used(), "Open connections for fetch."},
       {"received_bytes_total", totals.received_bytes, "Bytes read from callers and from servers."},
       {"sent_bytes_total", totals.sent_bytes, "Bytes written to callers and to servers."},
       {"store_reads_total", totals.store_reads, "Records read."},
       {"store_commits_total", totals.store_commits, "Transactions written."},
       {"store_errors_total", totals.store_errors, "Store requests that failed."}});
}

std::string enclave_text(const proto::Stats& stats) {
  return family_text(
      "tfaas_enclave_",
      {{"calls_total", stats.calls_total(), "Calls."},
       {"overloaded_total", stats.overloaded_total(), "Calls refused as OVERLOADED."},
       {"cpu_limits_total", stats.cpu_limits_total(), "Times that a function passed its CPU limit."},
       {"memory_limits_total", stats.memory_limits_total(), "Times that a function passed its memory limit."},
       {"instances_started_total", stats.instances_started_total(), "Instances started."},
       {"instances_evicted_total", stats.instances_evicted_total(), "Instances evicted."},
       {"instances", stats.instances(), "Instances."},
       {"waiting_calls", stats.waiting_calls(), "Calls that wait for an instance."},
       {"running_calls", stats.running_calls(), "Calls that have an instance."},
       {"memory_bytes", stats.memory_bytes(), "Memory in use."},
       {"memory_budget_bytes", stats.memory_budget_bytes(), "The memory budget."},
       {"leaked_bytes", stats.leaked_bytes(), "Memory lost to functions that would not stop."},
       {"leaked_threads", stats.leaked_threads(), "Threads lost to functions that would not stop."},
       {"held_back_functions", stats.held_back_functions(), "Functions that may not run for now."}});
}

}  // namespace

std::string metrics_text(const HostMetrics& host, const proto::Stats* stats) {
  return host_text(host, stats != nullptr) + (stats != nullptr ? enclave_text(*stats) : "");
}

}  // namespace tfaas::host
