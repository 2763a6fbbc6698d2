#include "enclave/registry/registry.h"

namespace tfaas {

Task<Result<proto::RecordingAnchor>> Registry::read_anchor(std::string id) {
  co_return co_await read_tree<proto::RecordingAnchor>(
      [&] { return read_value<proto::RecordingAnchor>(&tree_, recording_key(id)); });
}

Task<Result<>> Registry::commit_anchors(ById anchors) {
  if (are_commits_stopped_) co_return misdirected();
  const auto attempt = [&]() -> Task<Result<>> {
    Tree::Changes changes;
    for (const auto& [id, anchor] : anchors) {
      auto stored = co_await read_value<proto::RecordingAnchor>(&tree_, recording_key(id));
      if (!stored) co_return stored.failure();
      if (supersedes(anchor, *stored)) changes[recording_key(id)] = anchor.SerializeAsString();
    }
    if (changes.empty()) co_return Ok{};
    co_return co_await tree_.commit(std::move(changes), Records::Batch(records_));
  };
  co_return co_await change_tree<Ok>(attempt);
}

Task<Result<proto::Recording>> Registry::read_recording(std::string provider, std::string name) {
  proto::RecordingHead head;
  head.set_format_version(1);
  head.set_function_id(provider + "/" + name);
  auto kept = co_await list_versions(std::move(provider), std::move(name));
  if (!kept) co_return kept.failure();
  for (const proto::VersionSummary& version : kept->versions()) head.add_kept_hashes(version.hash());
  auto recording = co_await recordings_.read(head.function_id(), &head);
  if (!recording) co_return recording;
  head.set_read_at_ms(to_unix_ms(clock_.now()));
  recording->set_head(head.SerializeAsString());
  settings_.sign_recording(*recording);
  co_return recording;
}

}  // namespace tfaas
