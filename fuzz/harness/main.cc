// All targets share one program, and so one build. `npm run fuzz` runs it.
//
//   tfaas-fuzz                              lists the targets
//   tfaas-fuzz <target> --seeds <folder>    checks the target's seeds, and writes them there
//   tfaas-fuzz <target> <arguments>         runs libFuzzer: on folders to fuzz, or on files to repeat them
#include <absl/log/globals.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <span>

#include "fuzz/harness/repeatable.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace {

const std::array kTargets{&kStore, &kFrames, &kHttp1, &kHttp2, &kManifest, &kFetchReply, &kRing};
const Target* chosen_target = nullptr;
std::set<std::string_view> reached_landmarks;

void run_input(ByteView input) {
  reset_time_and_randomness(1);
  chosen_target->run(input);
}

void write_seeds(const std::vector<Bytes>& seeds, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (size_t i = 0; i < seeds.size(); ++i) {
    std::ofstream(folder / ("seed-" + std::to_string(i)), std::ios::binary) << seeds[i];
    run_input(seeds[i]);
  }
  for (const std::string_view landmark : chosen_target->landmarks)
    require(reached_landmarks.contains(landmark), "a seed reaches \"" + std::string(landmark) + "\"");
}

}  // namespace

void reach(std::string_view landmark) { reached_landmarks.insert(landmark); }

void require(bool holds, std::string_view invariant, std::source_location where) {
  if (holds) return;
  std::cerr << where.file_name() << ":" << where.line() << ": it is not true that " << invariant << "\n";
  std::abort();
}

}  // namespace tfaas::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace tfaas::fuzz;
  const std::span arguments(*argv, *argc);
  const auto found = std::ranges::find(kTargets, arguments.size() > 1 ? arguments[1] : "", &Target::name);
  if (found == kTargets.end()) {
    for (const Target* target : kTargets) std::cout << target->name << "\n";
    std::exit(arguments.size() > 1 ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  chosen_target = *found;
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  // This also makes what a target keeps between inputs, from randomness that no input will see again.
  reset_time_and_randomness(0);
  const std::vector<tfaas::Bytes> seeds = chosen_target->make_seeds();
  if (arguments.size() == 4 && std::string_view(arguments[2]) == "--seeds") {
    write_seeds(seeds, arguments[3]);
    std::exit(EXIT_SUCCESS);
  }
  arguments[1] = arguments[0];
  --*argc;
  ++*argv;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfaas::fuzz::run_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
