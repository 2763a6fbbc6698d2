#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

struct StoreDamaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Opaque records by opaque names. Every method blocks, and throws on failure. One thread at a time.
class SqliteFile {
 public:
  explicit SqliteFile(const std::filesystem::path& path);

  // A copy of the store as of one instant, while a host may be writing to it. `backup` must not exist.
  static void back_up(const std::filesystem::path& store, const std::filesystem::path& backup);
  // Only a file that has this mark can be restored.
  void mark_as_backup();
  // For reading alone.
  static std::shared_ptr<SqliteFile> open_backup(const std::filesystem::path& path);

  std::optional<std::string> get(const std::string& name);
  // False, and nothing changes, unless its expectations hold.
  bool commit(const proto::Commit& commit);
  // The commits that `work` makes share one write to disk. If this throws, none of them has taken effect.
  void in_transaction(const std::function<void()>& work);

 private:
  struct Release {
    void operator()(sqlite3* database) const { sqlite3_close(database); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Release>;

  SqliteFile(const std::filesystem::path& path, int flags);

  bool apply(const proto::Commit& commit);
  void check(int status) const;
  void execute(const char* sql);
  Statement prepare(const char* sql);
  // The first column of the first row, if there is one.
  std::optional<std::string> run(const Statement& statement, std::initializer_list<std::string_view> parameters);

  std::string path_;
  std::unique_ptr<sqlite3, Release> database_;
  Statement get_, put_, delete_;
};

}  // namespace tfaas::host
