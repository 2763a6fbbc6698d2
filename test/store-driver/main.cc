// Opens the store that a folder remembers, as a host does. Takes StoreRequests on stdin and gives StoreReplies on
// stdout, each after its length in four little-endian bytes.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <tuple>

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
    unread_.append(chunk.data(), count);
    for (uint32_t size = 0; unread_.size() >= sizeof size; unread_.erase(0, sizeof size + size)) {
      std::memcpy(&size, unread_.data(), sizeof size);
      if (unread_.size() < sizeof size + size) return;
      submit(unread_.substr(sizeof size, size));
    }
  }

  void submit(const std::string& serialized) {
    proto::StoreRequest request;
    if (!request.ParseFromString(serialized)) std::abort();
    store_->submit(request, [id = request.id()](proto::StoreReply reply) {
      reply.set_id(id);
      const uint32_t size = reply.ByteSizeLong();
      std::cout.write(reinterpret_cast<const char*>(&size), sizeof size) << reply.SerializeAsString() << std::flush;
    });
  }

  std::shared_ptr<Store> store_;
  UvHandle<uv_poll_t> input_;
  std::string unread_;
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
