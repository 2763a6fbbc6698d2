// Functions' code caches at rest, one for each id. They are outside the tree, as losing one costs only time.
#pragma once

#include "enclave/registry/function.h"
#include "enclave/storage/records.h"

namespace tfaas {

// All that a cache must have been made for.
struct CodeCacheKey {
  Bytes measurement;
  std::string id;
  Bytes hash;
};

// Null unless the store gives the whole of one cache that was written for this key.
Task<CodeCache> read_code_cache(Records* records, CodeCacheKey key);
// In place of any other of that id. `cache` has at most kMaxCodeCacheBytes.
void put_code_cache(const CodeCacheKey& key, ByteView cache, Records::Batch& batch);
void remove_code_cache(const std::string& id, Records::Batch& batch);

}  // namespace tfaas
