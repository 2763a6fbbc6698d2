// Prints one line of JSON on stdout for whoever started it: its status once it serves, or why it cannot.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <iostream>
#include <tuple>

#include "boundary/json.h"
#include "host/host.h"
#include "host/log.h"

namespace {

constexpr int kExitFailed = 1;
constexpr int kExitFolderInUse = 3;

void allow_many_connections() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// The enclave inherits this. Its dump would hold tenants' data, and keep its successor waiting.
void forbid_core_dumps() {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

int report(const std::exception& error, int status) {
  tfaas::host::Log().error(error.what());
  std::cout << R"({"error":)" << tfaas::boundary::json_string(error.what()) << "}\n" << std::flush;
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  // A limit on the size of files then fails the write, as a full disk does.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  umask(077);
  allow_many_connections();
  forbid_core_dumps();
  try {
    using namespace tfaas::host;
    Options options = parse_options({argv + 1, argv + argc});
    if (options.backup.empty()) {
      Host(*uv_default_loop(), std::move(options)).run();
    } else {
      StoreLocation(StateFolder::current_in(options.data_dir).path()).back_up(*uv_default_loop(), options.backup);
      std::cout << R"({"isBackedUp":true})" << '\n' << std::flush;
    }
    return 0;
  } catch (const tfaas::host::FolderInUse& error) {
    return report(error, kExitFolderInUse);
  } catch (const std::exception& error) {
    return report(error, kExitFailed);
  }
}
