#pragma once

#include <list>
#include <unordered_map>

#include "enclave/base/bytes.h"
#include "enclave/storage/node.h"

namespace tfaas {

// Trees' nodes that were used last, by place. Bounded in bytes, as nodes differ a hundredfold in size.
class NodeCache {
 public:
  explicit NodeCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Null if it is not here.
  NodeRef find(ByteView place);
  void add(Bytes place, NodeRef node);
  void remove(ByteView place);
  // Takes effect with the next that is added.
  void limit(size_t max_bytes) { max_bytes_ = max_bytes; }

 private:
  struct Kept {
    Bytes place;
    NodeRef node;
    size_t size_bytes;
  };

  size_t max_bytes_;
  size_t size_bytes_ = 0;
  std::list<Kept> newest_first_;
  std::unordered_map<ByteView, std::list<Kept>::iterator> by_place_;
};

}  // namespace tfaas
