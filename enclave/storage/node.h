#pragma once

#include <memory>
#include <span>

#include "enclave/base/bytes.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// One node of a tree, which never changes. Its entries lie in one string, so reading or writing it costs a few copies.
class Node {
 public:
  struct Entry {
    ByteView key;
    ByteView value;
  };

  Node(bool is_branch, std::span<const Entry> entries);
  // Null if it is malformed.
  static std::shared_ptr<const Node> parse(ByteView serialized);
  [[nodiscard]] Bytes serialize() const { return stored_.SerializeAsString(); }

  [[nodiscard]] bool is_branch() const { return stored_.is_branch(); }
  [[nodiscard]] size_t size() const { return stored_.ends().size() / 2; }
  [[nodiscard]] Entry operator[](size_t index) const { return {field(2 * index), field((2 * index) + 1)}; }
  // The first entry whose key is not before this one, or size().
  [[nodiscard]] size_t lower_bound(ByteView key) const;
  // In a branch: the child that has this key, if any does.
  [[nodiscard]] size_t child_for(ByteView key) const;
  [[nodiscard]] size_t size_bytes() const { return stored_.packed().size() + (2 * size() * sizeof(uint32_t)); }

 private:
  [[nodiscard]] ByteView field(size_t index) const;

  proto::TreeNode stored_;
};

using NodeRef = std::shared_ptr<const Node>;

}  // namespace tfaas
