#include "enclave/storage/node_cache.h"

namespace tfaas {

NodeRef NodeCache::find(ByteView place) {
  const auto found = by_place_.find(place);
  if (found == by_place_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->node;
}

void NodeCache::add(Bytes place, NodeRef node) {
  constexpr size_t kOverheadBytes = 400;
  remove(place);
  const size_t size_bytes = node->size_bytes() + kOverheadBytes;
  newest_first_.push_front({std::move(place), std::move(node), size_bytes});
  by_place_[newest_first_.front().place] = newest_first_.begin();
  size_bytes_ += size_bytes;
  while (size_bytes_ > max_bytes_) remove(newest_first_.back().place);
}

void NodeCache::remove(ByteView place) {
  const auto found = by_place_.extract(place);
  if (!found) return;
  size_bytes_ -= found.mapped()->size_bytes;
  newest_first_.erase(found.mapped());
}

}  // namespace tfaas
