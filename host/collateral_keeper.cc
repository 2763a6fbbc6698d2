#include "host/collateral_keeper.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "tfaas/host.pb.h"

namespace tfaas::host {
namespace {

// Longer than the fetcher allows itself, and shorter than an enclave may take to start.
constexpr uint64_t kFetcherLimitMs = 40'000;
constexpr uint64_t kFetcherRetryMs = 60'000;

boundary::FileDescriptor make_fetcher_file() { return {memfd_create("fetcher", MFD_CLOEXEC), "cannot make a file"}; }

std::string contents_of(const boundary::FileDescriptor& file) {
  std::string contents(std::max<off_t>(0, lseek(file.get(), 0, SEEK_END)), '\0');
  contents.resize(std::max<ssize_t>(0, pread(file.get(), contents.data(), contents.size(), 0)));
  return contents;
}

}  // namespace

CollateralKeeper::CollateralKeeper(uv_loop_t& loop, std::vector<std::string> fetcher, const Log& log)
    : loop_(loop), fetcher_(std::move(fetcher)), log_(log), timer_(loop, [this] { on_due(); }) {}

CollateralKeeper::~CollateralKeeper() {
  if (process_) uv_process_kill(process_->get(), SIGKILL);
}

void CollateralKeeper::subscribe(const std::string& quote, Subscriber subscriber) {
  // Enclaves may come and go far more often than tries.
  if (has_tried_) subscribers_.remove_if([](const Subscriber& earlier) { return !earlier(""); });
  if (!has_tried_ || subscriber(collateral_)) subscribers_.push_back(std::move(subscriber));
  if (std::exchange(quote_, quote).empty()) timer_.start(0);
}

void CollateralKeeper::on_due() {
  if (process_) {
    uv_process_kill(process_->get(), SIGKILL);
    return;
  }
  try {
    spawn();
    timer_.start(kFetcherLimitMs);
  } catch (const std::runtime_error& error) {
    process_.reset();
    finish_try(std::string("cannot fetch collateral: ") + error.what(), kFetcherRetryMs);
  }
}

void CollateralKeeper::spawn() {
  const boundary::FileDescriptor input = make_fetcher_file();
  if (!std::cmp_equal(pwrite(input.get(), quote_.data(), quote_.size(), 0), quote_.size())) {
    boundary::throw_errno("cannot pass on the quote");
  }
  std::vector<std::string> words = fetcher_;
  // An enclave waits for the first try, which therefore takes what is cached if it can.
  words.emplace_back(has_tried_ ? "renew" : "start");
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<uv_stdio_container_t, 2> descriptors{
      {{.flags = UV_INHERIT_FD, .data = {.fd = input.get()}},
       {.flags = UV_INHERIT_FD, .data = {.fd = output_.emplace(make_fetcher_file()).get()}}}};
  const uv_process_options_t options{
      .exit_cb = [](uv_process_t* process, int64_t status,
                    int signal) { owner_of<CollateralKeeper>(process)->on_fetcher_exit(status == 0 && signal == 0); },
      .file = arguments.front(),
      .args = arguments.data(),
      .stdio_count = static_cast<int>(descriptors.size()),
      .stdio = descriptors.data()};
  check_uv(spawn_process(loop_, this, options, process_), "cannot run " + words.front());
}

void CollateralKeeper::on_fetcher_exit(bool is_clean) {
  process_.reset();
  proto::CollateralReport report;
  if (!is_clean || !output_ || !report.ParseFromString(contents_of(*output_))) {
    return finish_try("the program that fetches collateral failed. Check that tfaas and Node are still in place.",
                      kFetcherRetryMs);
  }
  if (!report.collateral().empty() && std::exchange(collateral_, report.collateral()) != report.collateral()) {
    log_.info("the host has new collateral");
  }
  finish_try(report.problem(), report.renew_in_ms());
}

void CollateralKeeper::finish_try(const std::string& problem, uint64_t next_in_ms) {
  if (!problem.empty()) log_.error(problem);
  has_tried_ = true;
  timer_.start(next_in_ms);
  subscribers_.remove_if([this](const Subscriber& subscriber) { return !subscriber(collateral_); });
}

}  // namespace tfaas::host
