#include "enclave/storage/node.h"

#include <algorithm>
#include <vector>

namespace tfaas {

Node::Node(bool is_branch, std::span<const Entry> entries) {
  stored_.set_is_branch(is_branch);
  size_t size_bytes = 0;
  for (const Entry& entry : entries) size_bytes += entry.key.size() + entry.value.size();
  Bytes& packed = *stored_.mutable_packed();
  packed.reserve(size_bytes);
  stored_.mutable_ends()->Reserve(static_cast<int>(2 * entries.size()));
  for (const Entry& entry : entries) {
    stored_.add_ends(static_cast<uint32_t>(packed.append(entry.key).size()));
    stored_.add_ends(static_cast<uint32_t>(packed.append(entry.value).size()));
  }
}

NodeRef Node::parse(ByteView serialized) {
  const auto node = std::make_shared<Node>(false, std::span<const Entry>());
  const proto::TreeNode& stored = node->stored_;
  if (!node->stored_.ParseFromString(serialized)) return nullptr;
  if (!stored.entries().empty()) {
    std::vector<Entry> entries;
    for (const proto::TreeEntry& entry : stored.entries()) entries.push_back({entry.key(), entry.value()});
    return std::make_shared<Node>(stored.is_branch(), entries);
  }
  const bool is_whole = node->size() > 0 && stored.ends().size() % 2 == 0 && std::ranges::is_sorted(stored.ends()) &&
                        *stored.ends().rbegin() == stored.packed().size();
  return is_whole ? node : nullptr;
}

ByteView Node::field(size_t index) const {
  const uint32_t* ends = stored_.ends().data();
  const size_t begin = index == 0 ? 0 : ends[index - 1];
  return {stored_.packed().data() + begin, ends[index] - begin};
}

size_t Node::lower_bound(ByteView key) const {
  size_t low = 0;
  for (size_t high = size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (field(2 * middle) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

size_t Node::child_for(ByteView key) const {
  const size_t index = lower_bound(key);
  return index == 0 || (index < size() && field(2 * index) == key) ? index : index - 1;
}

}  // namespace tfaas
