// Answers reads from one head of a tree.
#pragma once

#include <list>

#include "enclave/state/sealed_tree.h"

namespace tfaas::state {

using Requests = std::list<Request>;

inline bool is_live(const proto::StateEntry& entry, uint64_t now_ms) {
  return entry.expires_at_ms() == 0 || now_ms < entry.expires_at_ms();
}

// For a get, if the cache has all that it needs.
std::optional<Answer> answer_from_cache(SealedTree& tree, NodeCache& cache, ByteView key, uint64_t now_ms);
// Takes those that it answers off the list. It leaves some if their values are too long to hold at once.
Task<Result<>> answer_reads(SealedTree* tree, NodeCache* cache, Requests* reads, uint64_t now_ms);

// As Answer::kPage has it.
Task<Result<Bytes>> read_page(SealedTree* tree, Range range, uint64_t now_ms);
Bytes digest_of_page(ByteView page);

}  // namespace tfaas::state
