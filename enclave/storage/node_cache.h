#pragma once

#include <list>
#include <memory>
#include <unordered_map>

#include "enclave/base/bytes.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// The tree's nodes that were used last, by place. Bounded in bytes, as nodes differ a hundredfold in size.
class NodeCache {
 public:
  using Node = std::shared_ptr<const proto::TreeNode>;

  explicit NodeCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Null if it is not here.
  Node find(ByteView place);
  void add(Bytes place, Node node);
  void remove(ByteView place);

 private:
  struct Kept {
    Bytes place;
    Node node;
    size_t size_bytes;
  };

  size_t max_bytes_;
  size_t size_bytes_ = 0;
  std::list<Kept> newest_first_;
  std::unordered_map<ByteView, std::list<Kept>::iterator> by_place_;
};

}  // namespace tfaas
