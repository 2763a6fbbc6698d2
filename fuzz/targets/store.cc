// A hostile store under a tree of records, against a model. Each commit also writes its number, so the tree always says
// which version it is: it must then hold exactly that version, and within a run never go to one that does not extend
// it.
#include "enclave/storage/memory_host.h"
#include "enclave/storage/tree.h"
#include "fuzz/harness/script.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace store {

// clang-format off
enum Action : uint8_t {
  kPut, kErase, kCommit, kScan, kBlob, kRestart, kPresent, kFailWrite,  // The enclave, and a full disk.
  kSave, kRollBack, kBringBack, kFlip, kReplace, kSwap, kDrop,          // The host.
  kActionCount
};
// clang-format on

using Contents = std::map<Bytes, Bytes>;

const Bytes kVersionKey = "version";
constexpr size_t kMaxSteps = 48;

class Trial {
 public:
  Trial() {
    restart();
    require(static_cast<bool>(host_.finish(tree_->create())), "a tree can be made");
  }

  void perform(Step step) {
    if (step.action >= kRollBack) return tamper(step);
    const uint8_t first = step.action == kScan || step.action == kBlob ? 0 : take_number(step.bytes);
    if (step.action == kPut || step.action == kErase) {
      // A run of keys, so that a short script can split and empty nodes.
      const size_t end = first + 1 + (take_number(step.bytes) % 128);
      for (size_t key = first; key < end; ++key)
        changes_[number<uint16_t>(key)] =
            step.action == kPut ? std::optional<Bytes>(step.bytes.substr(0, 8)) : std::nullopt;
    }
    if (step.action == kCommit) commit();
    if (step.action == kScan) scan(step.bytes);
    if (step.action == kBlob) write_blob(step.bytes);
    if (step.action == kSave) saved_ = host_.records;
    if (step.action == kFailWrite) {
      host_.writes_left = 0;
      host_.applies_failed_writes = first % 2 == 1;
    }
    if (step.action == kRestart) restart();
    if (step.action == kPresent) present(first % versions_.size());
  }

  void restart() {
    tree_.emplace(records_, Records::kRegistryPlace, [this](const Tree::Version& head) { head_ = head; });
    has_run_seen_a_version_ = false;
  }

  void scan(ByteView bytes) {
    const size_t limit = 1000 - (4 * take_number(bytes) % 1000);
    if (blob_) {
      Result<Bytes> value = host_.finish(records_.read_blob(blob_->first));
      require(!succeeded(value) || *value == blob_->second, "a blob is what was written");
    }
    if (!read_version()) return;
    Result<Tree::Entries> found = host_.finish(tree_->scan(Bytes(bytes), limit));
    if (!succeeded(found)) return;
    const Contents& contents = versions_[current_].contents;
    auto expected = contents.lower_bound(Bytes(bytes));
    for (const proto::TreeEntry& entry : *found) {
      require(expected != contents.end() && *expected++ == Contents::value_type(entry.key(), entry.value()),
              "a scan gives what was written");
    }
    require(found->size() == limit || (found->size() < limit && expected == contents.end()), "a scan hides nothing");
    if (found->size() > 100) reach("a tree with branches");
  }

 private:
  struct Version {
    size_t parent = 0;
    Contents contents;
    std::optional<Tree::Version> checkpoint;
  };

  template <typename T>
  bool succeeded(const Result<T>& result) const {
    if (result) return true;
    require(is_tampered_ && outcome_of(result) == "INTEGRITY", "only tampering fails a read, and as INTEGRITY");
    reach("tampering caught");
    return false;
  }

  bool read_version() {
    Result<std::optional<Bytes>> stored = host_.finish(tree_->get(kVersionKey));
    if (!succeeded(stored)) return false;
    const size_t version = std::stoul(stored->value_or("0"));
    // Only a client's checkpoint can show that a run was given an old store for its first read.
    const bool may_be_any = is_tampered_ && !has_run_seen_a_version_;
    require(may_be_any || extends(version, current_), "a tree only moves forwards");
    has_run_seen_a_version_ = true;
    current_ = version;
    versions_[current_].checkpoint = head_;
    return true;
  }

  [[nodiscard]] bool extends(size_t version, size_t ancestor) const {
    while (version > ancestor) version = versions_.at(version).parent;
    return version == ancestor;
  }

  void present(size_t version) {
    if (!read_version() || !versions_[version].checkpoint) return;
    Result<bool> verdict = host_.finish(tree_->extends(*versions_[version].checkpoint));
    if (!succeeded(verdict)) return;
    require(*verdict == extends(current_, version), "a checkpoint passes if and only if the tree came of it");
    if (!*verdict && version < current_) reach("a fork caught");
  }

  void commit() {
    if (!read_version()) return;
    Tree::Changes changes = std::exchange(changes_, {});
    changes[kVersionKey] = std::to_string(versions_.size());
    Version next{current_, versions_[current_].contents};
    for (const auto& [key, value] : changes) {
      if (value) next.contents[key] = *value;
      if (!value) next.contents.erase(key);
    }
    versions_.push_back(std::move(next));
    const Result<> committed = host_.finish(tree_->commit(std::move(changes), Records::Batch(records_)));
    const bool was_full = std::exchange(host_.writes_left, SIZE_MAX) == 0;
    if (was_full) return require(!committed, "a write that failed is not acknowledged");
    if (succeeded(committed)) current_ = versions_.size() - 1;
  }

  void write_blob(ByteView value) {
    Records::Batch batch(records_);
    proto::Blob blob = batch.add_blob(value);
    if (host_.finish(records_.commit(std::move(batch)))) blob_.emplace(std::move(blob), value);
  }

  void tamper(Step step) {
    is_tampered_ = true;
    const auto pick = [&](Contents& records) {
      return std::next(records.begin(), take_number(step.bytes) % records.size());
    };
    if (step.action == kRollBack) host_.records = saved_;
    if (step.action == kBringBack) host_.records.insert(saved_.begin(), saved_.end());
    if (step.action < kFlip || host_.records.empty()) return;
    const auto record = pick(host_.records);
    Bytes& value = record->second;
    if (step.action == kFlip && !value.empty()) {
      const size_t bit = take_number<uint16_t>(step.bytes);
      value[bit / 8 % value.size()] ^= static_cast<char>(1U << bit % 8);
    }
    if (step.action == kReplace) value = step.bytes;
    if (step.action == kSwap) std::swap(value, pick(host_.records)->second);
    if (step.action == kDrop) host_.records.erase(record);
  }

  MemoryHost host_;
  Records records_{host_.store, "master secret", 1};
  std::optional<Tree> tree_;
  Tree::Version head_;
  Tree::Changes changes_;
  std::optional<std::pair<proto::Blob, Bytes>> blob_;
  Contents saved_;
  bool is_tampered_ = false;
  bool has_run_seen_a_version_ = false;
  std::vector<Version> versions_{Version()};
  size_t current_ = 0;
};

void run(ByteView input) {
  std::vector<Step> steps = steps_of(input, kActionCount);
  steps.resize(std::min(steps.size(), kMaxSteps));
  Trial trial;
  for (const Step& step : steps) trial.perform(step);
  trial.scan("");
  trial.restart();
  trial.scan("");
}

std::vector<Bytes> make_seeds() {
  const Bytes few = step(kPut, "\1\2a") + step(kCommit);
  const Bytes many = step(kPut, "\5\x70many") + step(kCommit);
  const Bytes lost = step(kFailWrite, "\1") + step(kPut, "\2\1b") + step(kCommit);
  return {
      many + step(kScan) + step(kErase, "\x10\x40") + step(kCommit) + step(kScan, ByteView("\xf0\0\x20", 3)),
      few + step(kSave) + many + lost + step(kRollBack) + step(kScan) + few,
      few + step(kSave) + lost + step(kBringBack) + step(kFailWrite) + few + step(kRestart) + few,
      few + step(kSave) + few + step(kScan) + step(kRollBack) + step(kRestart) + few + few + step(kPresent, "\2"),
      few + step(kSave) + few + step(kRestart) + step(kRollBack) + few,
      step(kBlob, "blob") + many + step(kSwap, "\1\2") + step(kRestart) + step(kScan) + step(kDrop, "\3"),
      few + step(kFlip, "\1\1\1") + step(kReplace, "\2\x08\x01\x1a\x01x"),
  };
}

}  // namespace store

const Target kStore{
    "store", store::run, store::make_seeds, {"a tree with branches", "tampering caught", "a fork caught"}};

}  // namespace tfaas::fuzz
