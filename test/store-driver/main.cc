// Opens the store that a folder remembers, as a host does. Takes StoreRequests on stdin and gives StoreReplies on
// stdout, each in hex on a line.
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <tuple>

#include "host/hex.h"
#include "host/store/location.h"
#include "host/uv_handle.h"

namespace tfaas::host {
namespace {

class Driver {
 public:
  Driver(uv_loop_t& loop, const char* folder)
      : store_(StoreLocation(folder).open(loop, StoreLocation::Arrival::kMakesIt)),
        input_(loop, this, uv_poll_init, STDIN_FILENO) {
    uv_poll_start(input_.get(), UV_READABLE, [](uv_poll_t* handle, int, int) { owner_of<Driver>(handle)->on_input(); });
  }

 private:
  void on_input() {
    std::array<char, 65'536> chunk{};
    const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (count <= 0) std::_Exit(EXIT_SUCCESS);
    for (const char byte : std::string_view(chunk.data(), count)) {
      byte == '\n' ? submit(std::exchange(line_, "")) : line_.push_back(byte);
    }
  }

  void submit(const std::string& line) {
    proto::StoreRequest request;
    if (!request.ParseFromString(from_hex(line).value())) std::abort();
    store_->submit(request, [id = request.id()](proto::StoreReply reply) {
      reply.set_id(id);
      std::cout << to_hex(reply.SerializeAsString()) << '\n' << std::flush;
    });
  }

  std::shared_ptr<Store> store_;
  UvHandle<uv_poll_t> input_;
  std::string line_;
};

}  // namespace
}  // namespace tfaas::host

int main(int /*argc*/, char** argv) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  try {
    const tfaas::host::Driver driver(*uv_default_loop(), argv[1]);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  } catch (const std::runtime_error& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
