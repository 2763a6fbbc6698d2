#include "host/usage_folder.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "boundary/files.h"
#include "boundary/layout.h"

namespace tfaas::host {
namespace {

// The enclave writes no report this long, and two of them still fit a message to it.
constexpr size_t kMaxReportBytes = boundary::kMaxHostMessageBytes / 4;

std::optional<std::string> read_report(const std::filesystem::path& file) {
  std::optional<std::string> report = boundary::read_file(file);
  if (report && report->size() > kMaxReportBytes) report->resize(kMaxReportBytes);
  return report;
}

}  // namespace

std::filesystem::path UsageFolder::folder_of(const std::string& provider) const {
  if (provider.empty() || provider.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw std::runtime_error("a usage report names no provider");
  return path_ / provider;
}

std::filesystem::path UsageFolder::file_of(const std::string& provider, uint64_t sequence) const {
  return folder_of(provider) / (std::to_string(sequence) + ".report");
}

std::vector<uint64_t> UsageFolder::sequences_of(const std::string& provider) const {
  std::vector<uint64_t> sequences;
  if (!std::filesystem::exists(folder_of(provider))) return sequences;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder_of(provider))) {
    const std::string name = file.filename();
    uint64_t sequence = 0;
    std::from_chars(name.data(), name.data() + name.size(), sequence);
    if (name == std::to_string(sequence) + ".report") sequences.push_back(sequence);
  }
  std::ranges::sort(sequences);
  return sequences;
}

void UsageFolder::keep(const proto::KeepUsage& request, proto::StoreReply& reply) {
  const std::string& provider = request.provider();
  if (!last_sequences_.contains(provider)) {
    const std::vector<uint64_t> sequences = sequences_of(provider);
    last_sequences_[provider] = sequences.empty() ? 0 : sequences.back();
  }
  uint64_t& last_sequence = last_sequences_[provider];
  // If files were removed, the chain goes on all the same, and shows the gap.
  std::optional<std::string> last = read_report(file_of(provider, last_sequence));
  const bool is_expected = last && last_sequence == request.last_sequence() && last->ends_with(request.last_ending());
  if (last && last_sequence >= request.last_sequence() && !is_expected) {
    reply.set_value(std::move(*last));
    return reply.set_usage_sequence(last_sequence);
  }
  if (std::filesystem::create_directories(folder_of(provider))) {
    boundary::flush_folder(path_);
    boundary::flush_folder(path_.parent_path());
  }
  boundary::replace_file(file_of(provider, request.sequence()), request.report());
  last_sequence = request.sequence();
}

void UsageFolder::get(const proto::GetUsage& request, proto::StoreReply& reply) const {
  proto::UsagePage page;
  size_t size_bytes = 0;
  for (const uint64_t sequence : sequences_of(request.provider())) {
    if (sequence <= request.after_sequence()) continue;
    page.set_has_more(size_bytes >= kMaxReportBytes);
    if (page.has_more()) break;
    page.add_reports(read_report(file_of(request.provider(), sequence)).value_or(""));
    size_bytes += page.reports().rbegin()->size() + 8;
    page.set_last_sequence(sequence);
  }
  reply.set_value(page.SerializeAsString());
}

}  // namespace tfaas::host
