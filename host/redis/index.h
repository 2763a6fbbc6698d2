// The keys under one prefix, and the index of their generations, which host/store/store.h explains.
//
//   <prefix>:{index}                    a hash: format, current, realm, epoch, mover, until, lapsed, old:<generation>
//   <prefix>:<generation>:{index}       the set of that generation's partitions
//   <prefix>:<generation>:{<partition>} a hash of that partition's records, by name
//
// `mover` is the generation that a move is filling, and `until` is when that lapses, by the server's clock.
// `lapsed` is the last that did, until a move finishes. old:<generation> is the time from which that one may be
// removed.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "host/redis/client.h"
#include "host/store/store.h"

namespace tfaas::host::redis {

// The field of a partition's hash that a move sets, to its own generation. No record has this name.
inline constexpr std::string_view kFrozenField = ":frozen";
// How the generation of a backup's copy begins. Its move is brief, so commits wait for it.
inline constexpr std::string_view kBackupMark = "backup-";

// Each step is atomic, may be repeated, and gives the index as it then is.
class Index {
 public:
  struct View {
    std::string failure;
    // Empty if the store has nothing under this prefix.
    std::string current;
    Owner owner;
    std::string mover;
    std::vector<std::string> removable;
    // The step's generation is an old one, and has never been removable.
    bool is_kept = false;

    [[nodiscard]] bool takes_commits(const std::string& generation) const {
      return generation == (mover.empty() ? current : mover);
    }
  };
  using Callback = std::function<void(const View&)>;
  using Partitions = std::vector<std::string>;

  explicit Index(Client& client) : client_(client) {}

  // The name in keys of a record's partition.
  static std::string name_of(std::string_view partition);
  [[nodiscard]] std::string key_of(const std::string& generation, const std::string& partition) const;

  void read(Callback callback);
  // Unless there is a current generation.
  void create(const std::string& generation, Callback callback);
  // Says that a node still uses it. The first to name an owner sets that.
  void renew(const std::string& generation, const Owner& owner, Callback callback);
  // The same, for a node that has seen it as the current one. If its move has lapsed since, that is under way again.
  void serve(const std::string& generation, const Owner& owner, Callback callback);
  // Lists the partition, if its generation takes commits. So a move finds every partition that it must freeze.
  void admit(const std::string& generation, const std::string& partition, Callback callback);
  // Unless another move is under way, the store is another realm's or a later epoch's, or `source` is not current.
  void begin_move(const std::string& generation, const Owner& owner, const std::string& source, Callback callback);
  // Unless the move has lapsed.
  void finish_move(const std::string& generation, const Owner& owner, Callback callback);
  void abandon_move(const std::string& generation, Callback callback);
  // Ends a move that has not lapsed, and keeps its generation as an old one.
  void keep_copy(const std::string& generation, Callback callback);

  void list(const std::string& generation, std::function<void(Partitions, const std::string& failure)> callback);
  void freeze(const std::string& generation, const std::string& mover, const Store::Done& done);
  void copy(const std::string& generation, const std::string& target, const Store::Done& done);
  void remove(const std::string& generation, const Store::Done& done);

 private:
  using CommandFor = std::function<std::string(const std::string& key, const std::string& partition)>;

  void run(std::string_view script, const std::string& generation, std::initializer_list<std::string_view> arguments,
           Callback callback);
  void for_each_partition(const std::string& generation, CommandFor command, const Store::Done& done);

  Client& client_;
};

}  // namespace tfaas::host::redis
