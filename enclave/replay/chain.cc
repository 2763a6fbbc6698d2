#include "enclave/replay/chain.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

Task<Result<Bytes>> hash_of_entry(const Journal* journal, uint64_t position) {
  auto entries = co_await journal->read(position);
  if (!entries) co_return entries.failure();
  co_return crypto::sha256(entries->front());
}

// Where the journal has gone on past its anchor, as it has after a crash.
Task<Result<Bytes>> follow_from_anchor(const Journal* journal, proto::RecordingAnchor anchor) {
  if (anchor.end() > journal->begin()) {
    auto anchored = co_await hash_of_entry(journal, anchor.end() - 1);
    if (!anchored) co_return anchored;
    if (*anchored != anchor.last_sha256()) co_return tampered("a record was forked");
  }
  co_return co_await hash_of_entry(journal, journal->end() - 1);
}

}  // namespace

bool supersedes(const proto::RecordingAnchor& anchor, const proto::RecordingAnchor& other) {
  return other.size_bytes() > 0 && anchor.series() == other.series() &&
         std::pair(anchor.damage_count(), anchor.end()) > std::pair(other.damage_count(), other.end());
}

Task<Result<Chain>> open_chain(Records* records, std::string id, proto::RecordingAnchor anchor) {
  const Bytes key = "recording/" + std::move(id);
  auto journal = co_await Journal::open(records, key);
  if (!journal && journal.failure().code != proto::ERROR_CODE_INTEGRITY) co_return journal.failure();
  if (!journal) co_return Chain{.journal = Journal(*records, key), .is_damaged = true, .anchor = anchor};
  Chain chain{std::move(*journal), anchor.last_sha256(), false, anchor};
  chain.is_damaged = chain.journal.end() < anchor.end();
  if (chain.journal.end() <= anchor.end()) co_return chain;

  auto last = co_await follow_from_anchor(&chain.journal, std::move(anchor));
  if (!last && last.failure().code != proto::ERROR_CODE_INTEGRITY) co_return last.failure();
  chain.is_damaged = !last;
  if (last) chain.last_sha256 = std::move(*last);
  co_return chain;
}

Task<proto::RecordingAnchor> extend_chain(Chain chain, std::vector<proto::RecordingEntry> entries,
                                          Records::Batch* batch) {
  // The new anchor would otherwise cover the damage up.
  if (chain.is_damaged) entries.emplace(entries.begin())->set_follows_damage(true);
  std::vector<Bytes> linked;
  for (proto::RecordingEntry& entry : entries) {
    entry.set_previous_sha256(chain.last_sha256);
    chain.last_sha256 = crypto::sha256(linked.emplace_back(entry.SerializeAsString()));
  }
  co_await chain.journal.append(std::move(linked), kRecordingBytes, batch);
  proto::RecordingAnchor anchor = std::move(chain.anchor);
  if (chain.is_damaged) anchor.set_damage_count(anchor.damage_count() + 1);
  anchor.set_end(chain.journal.end());
  anchor.set_last_sha256(chain.last_sha256);
  co_return anchor;
}

Task<Result<>> read_chain(Chain chain, proto::RecordingHead* head, proto::Recording* recording) {
  if (chain.is_damaged) co_return tampered("this function's record was shortened or replaced");
  const Journal& journal = chain.journal;
  head->set_begin(journal.begin());
  head->set_end(journal.end());
  head->set_last_sha256(chain.last_sha256);
  for (uint64_t position = journal.begin(); position < journal.end(); position = journal.end_of_segment(position)) {
    auto entries = co_await journal.read(position);
    if (!entries) co_return entries.failure();
    for (Bytes& entry : *entries) recording->add_entries(std::move(entry));
  }
  co_return Ok{};
}

Task<Result<>> move_chain(Records* source, std::string id, Records::Batch* batch) {
  auto chain = co_await open_chain(source, std::move(id), {});
  if (!chain) co_return chain.failure();
  co_return co_await chain->journal.copy_to(batch);
}

}  // namespace tfaas
