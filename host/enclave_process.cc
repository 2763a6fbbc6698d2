#include "host/enclave_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <tuple>

namespace tfaas::host {
namespace {

boundary::FileDescriptor make_memory_file() {
  boundary::FileDescriptor file(memfd_create("tfaas-rings", MFD_CLOEXEC), "cannot make the rings");
  if (ftruncate(file.get(), sizeof(boundary::SharedMemory)) != 0) boundary::throw_errno("cannot size the rings");
  return file;
}

uv_stdio_container_t inherit(int fd) { return {.flags = UV_INHERIT_FD, .data = {.fd = fd}}; }

}  // namespace

EnclaveProcess::Pipe EnclaveProcess::Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) boundary::throw_errno("cannot make a pipe");
  return {{ends[0], "pipe"}, {ends[1], "pipe"}};
}

EnclaveProcess::EnclaveProcess(uv_loop_t& loop, EnclaveCommand command, const Log& log, boundary::Receiver& receiver,
                               std::function<void(const Exit&)> on_exit)
    : loop_(loop),
      log_(log),
      receiver_(receiver),
      on_exit_(std::move(on_exit)),
      memory_file_(make_memory_file()),
      memory_(boundary::map_shared_memory(memory_file_.get())),
      output_([this](const std::string& line) { log_.warn("the enclave wrote: " + line, {{"enclave", pid()}}); }),
      link_(*memory_, boundary::Side::kHost,
            [this] { std::ignore = write(enclave_doorbell_.write_end.get(), &boundary::kDoorbellByte, 1); }),
      doorbell_watcher_(loop, this, uv_poll_init, host_doorbell_.read_end.get()),
      stderr_watcher_(loop, this, uv_poll_init, stderr_.read_end.get()),
      before_sleep_(loop, this, uv_prepare_init),
      keep_awake_(loop, this, uv_idle_init) {
  spawn(std::move(command));
  uv_poll_start(doorbell_watcher_.get(), UV_READABLE, [](uv_poll_t* watcher, int, int) {
    auto* self = owner_of<EnclaveProcess>(watcher);
    self->read_output(self->host_doorbell_);
  });
  uv_poll_start(stderr_watcher_.get(), UV_READABLE, [](uv_poll_t* watcher, int, int) {
    auto* self = owner_of<EnclaveProcess>(watcher);
    self->read_output(self->stderr_);
  });
  // Once for each turn of the loop, so that all of a turn's socket reads share one ring of the doorbell.
  uv_prepare_start(before_sleep_.get(), [](uv_prepare_t* hook) { owner_of<EnclaveProcess>(hook)->exchange(); });
}

void EnclaveProcess::spawn(EnclaveCommand command) {
  const std::string& program = command.arguments.front();
  std::vector<char*> arguments(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, arguments.begin(), [](std::string& text) { return text.data(); });
  // Nothing in the operator's environment, such as a locale or a time zone, may change what a function computes.
  std::array<char*, 1> environment{};
  std::array descriptors{inherit(enclave_doorbell_.read_end.get()), inherit(host_doorbell_.write_end.get()),
                         inherit(stderr_.write_end.get()), inherit(memory_file_.get())};
  static_assert(descriptors.size() == boundary::kSharedMemoryFd + 1);
  const uv_process_options_t options{
      .exit_cb = [](uv_process_t* process, int64_t status,
                    int signal) { owner_of<EnclaveProcess>(process)->on_process_exit(status, signal); },
      .file = program.c_str(),
      .args = arguments.data(),
      .env = environment.data(),
      .cwd = command.working_dir.c_str(),
      // Its own process group, so that Ctrl-C reaches the host alone, which then ends it.
      .flags = UV_PROCESS_DETACHED,
      .stdio_count = static_cast<int>(descriptors.size()),
      .stdio = descriptors.data()};
  check_uv(spawn_process(loop_, this, options, process_), "cannot run " + program);
}

void EnclaveProcess::send(const proto::HostMessage& message) {
  send_held();
  link_.send_message(message.SerializeAsString());
  // Another run's exchange may be the sender, after this one's has had its turn.
  keep_awake();
}

void EnclaveProcess::send_unhurried(const proto::HostMessage& message) {
  constexpr uint64_t kHoldMs = 5;
  if (held_messages_.empty()) hold_timer_.start(kHoldMs);
  held_messages_.push_back(message.SerializeAsString());
}

void EnclaveProcess::send_socket_bytes(uint64_t connection, std::string_view bytes) {
  send_held();
  link_.send_socket_bytes(connection, bytes);
}

void EnclaveProcess::send_held() {
  if (held_messages_.empty()) return;
  hold_timer_.stop();
  for (const std::string& serialized : held_messages_) link_.send_message(serialized);
  held_messages_.clear();
}

void EnclaveProcess::exchange() {
  if (is_broken_) return;
  link_.stay_awake();
  // Before the drain too, so that the enclave works while this process writes to sockets.
  link_.flush();
  if (!link_.drain(receiver_)) {
    log_.error("the enclave broke the ring's protocol", {{"enclave", pid()}});
    is_broken_ = true;
    kill();
    return;
  }
  link_.flush();
  if (link_.prepare_to_sleep()) {
    uv_idle_stop(keep_awake_.get());
  } else {
    keep_awake();
  }
}

void EnclaveProcess::keep_awake() {
  uv_idle_start(keep_awake_.get(), [](uv_idle_t*) {});
}

// One read takes all that the pipe can hold. It does not block, as libuv watches this end.
// Under Gramine, the enclave's stderr shares a pipe with the doorbell.
void EnclaveProcess::read_output(const Pipe& pipe) {
  const ssize_t count = read(pipe.read_end.get(), read_buffer_.data(), read_buffer_.size());
  if (count <= 0) return;
  const auto end = std::remove(read_buffer_.begin(), read_buffer_.begin() + count, boundary::kDoorbellByte);
  output_.add({read_buffer_.begin(), end}, uv_now(&loop_));
}

void EnclaveProcess::kill() { uv_process_kill(process_->get(), SIGKILL); }

void EnclaveProcess::on_process_exit(int64_t status, int signal) {
  // Its last message may say why.
  exchange();
  read_output(host_doorbell_);
  read_output(stderr_);
  output_.end_line(uv_now(&loop_));

  const bool is_clean = status == 0 && signal == 0;
  std::string note(memory_->crash_note.begin(), memory_->crash_note.end());
  if (is_clean || note.find_first_not_of('\0') == std::string::npos) note.clear();
  const auto on_exit = std::move(on_exit_);
  on_exit({.is_clean = is_clean,
           .how = signal != 0 ? "was ended by signal " + std::to_string(signal)
                              : "exited with status " + std::to_string(status),
           .crash_note = std::move(note)});
}

}  // namespace tfaas::host
