#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tfaas {

// A cache. Once it is full, the entries that were least recently used make room.
template <typename Value>
class BoundedMap {
 public:
  explicit BoundedMap(size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  // Null if there is none. Valid until the next put() or erase().
  Value* find(const std::string& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->value;
  }

  void put(const std::string& key, Value value, size_t value_bytes) {
    erase(key);
    entries_.push_front({key, std::move(value), sizeof(Entry) + key.size() + value_bytes});
    places_[entries_.front().key] = entries_.begin();
    held_bytes_ += entries_.front().size_bytes;
    while (held_bytes_ > limit_bytes_) erase(entries_.back().key);
  }

  void erase(const std::string& key) {
    const auto place = places_.extract(key);
    if (!place) return;
    held_bytes_ -= place.mapped()->size_bytes;
    entries_.erase(place.mapped());
  }

  void clear() {
    places_.clear();
    entries_.clear();
    held_bytes_ = 0;
  }

 private:
  struct Entry {
    std::string key;
    Value value;
    size_t size_bytes;
  };

  size_t limit_bytes_;
  size_t held_bytes_ = 0;
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator> places_;
};

}  // namespace tfaas
