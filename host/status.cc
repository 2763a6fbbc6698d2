#include "host/status.h"

#include <unistd.h>

#include <sstream>

#include "boundary/files.h"
#include "boundary/json.h"
#include "host/hex.h"

namespace tfaas::host {
namespace {

// With the pid, this tells a running host from a later process that was given the same pid.
std::string own_start_ticks() {
  constexpr int kStartTimeField = 22;
  const std::string stat = boundary::read_file("/proc/self/stat").value_or(") 0");
  // The second field is the program's name, which may hold spaces.
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string field;
  for (int number = 3; number <= kStartTimeField; ++number) fields >> field;
  return field;
}

}  // namespace

std::string to_json(const Status& status) {
  using boundary::json_string;
  std::ostringstream json;
  json << R"({"version":1,"address":)" << json_string(status.address) << R"(,"mode":)" << json_string(status.mode)
       << R"(,"engine":)" << json_string(status.engine) << R"(,"pids":{"host":)" << getpid() << R"(,"enclave":)"
       << status.enclave_pid << R"(},"startTicks":)" << own_start_ticks();
  const proto::RealmInfo& realm = status.realm;
  json << R"(,"realm":)" << json_string(realm.realm()) << R"(,"epoch":)" << realm.epoch() << R"(,"measurement":)"
       << json_string(to_hex(realm.measurement())) << R"(,"hasPeer":)" << std::boolalpha << realm.has_peer()
       << R"(,"state":)" << json_string(status.state) << R"(,"tlsNames":[)";
  for (int i = 0; i < realm.tls_names_size(); ++i) json << (i > 0 ? "," : "") << json_string(realm.tls_names(i));
  json << R"(],"store":)" << json_string(status.store) << R"(,"warnings":[)";
  for (size_t i = 0; i < status.warnings.size(); ++i) json << (i > 0 ? "," : "") << json_string(status.warnings[i]);
  json << "]";
  if (!status.metrics.empty()) json << R"(,"metrics":)" << json_string(status.metrics);
  if (status.is_stopping) json << R"(,"isStopping":true)";
  json << R"(,"admissionReadAtNs":)" << json_string(std::to_string(status.admission_read_at_ns));
  if (!status.admission_error.empty()) json << R"(,"admissionError":)" << json_string(status.admission_error);
  json << "}\n";
  return json.str();
}

}  // namespace tfaas::host
