#include "host/store/sqlite_file.h"

#include <cerrno>

namespace tfaas::host {
namespace {

// "tfbk", as SQLite's application_id.
constexpr std::string_view kBackupId = "1952866923";
constexpr const char* kGetSql = "SELECT value FROM records WHERE name = ?";

}  // namespace

SqliteFile::SqliteFile(const std::filesystem::path& path, int flags) : path_(path) {
  sqlite3* database = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &database, flags, nullptr);
  database_.reset(database);
  check(status);
  sqlite3_busy_timeout(database, 5000);

  const std::optional<std::string> version = run(prepare("PRAGMA user_version"), {});
  if (version != "0" && version != "1") {
    throw std::runtime_error(path_ + " was written by a newer tfaas. Upgrade tfaas to open it.");
  }
}

SqliteFile::SqliteFile(const std::filesystem::path& path)
    : SqliteFile(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) {
  // In WAL mode, only FULL makes a commit outlast a power cut.
  execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216");
  if (run(prepare("PRAGMA user_version"), {}) == "0") {
    execute("BEGIN; CREATE TABLE records(name BLOB PRIMARY KEY, value BLOB NOT NULL); PRAGMA user_version = 1; COMMIT");
  }
  get_ = prepare(kGetSql);
  put_ = prepare("INSERT OR REPLACE INTO records VALUES(?, ?)");
  delete_ = prepare("DELETE FROM records WHERE name = ?");
}

void SqliteFile::back_up(const std::filesystem::path& store, const std::filesystem::path& backup) {
  SqliteFile live(store, SQLITE_OPEN_READWRITE);
  live.run(live.prepare("VACUUM INTO CAST(? AS TEXT)"), {backup.native()});
  SqliteFile(backup, SQLITE_OPEN_READWRITE).mark_as_backup();
}

void SqliteFile::mark_as_backup() {
  // A backup is one file, and opens in a folder that cannot be written to.
  execute(("PRAGMA journal_mode = DELETE; PRAGMA application_id = " + std::string(kBackupId)).c_str());
}

std::shared_ptr<SqliteFile> SqliteFile::open_backup(const std::filesystem::path& path) {
  try {
    std::shared_ptr<SqliteFile> backup(new SqliteFile(path, SQLITE_OPEN_READONLY));
    if (backup->run(backup->prepare("PRAGMA application_id"), {}) != kBackupId) throw StoreDamaged("");
    backup->get_ = backup->prepare(kGetSql);
    return backup;
  } catch (const StoreDamaged&) {
    throw std::runtime_error(path.string() + " is damaged, or is not a file that `tfaas host backup` wrote.");
  }
}

std::optional<std::string> SqliteFile::get(const std::string& name) { return run(get_, {name}); }

bool SqliteFile::commit(const proto::Commit& commit) {
  if (sqlite3_get_autocommit(database_.get()) == 0) return apply(commit);
  bool is_applied = false;
  in_transaction([&] { is_applied = apply(commit); });
  return is_applied;
}

bool SqliteFile::apply(const proto::Commit& commit) {
  for (const proto::Expectation& expected : commit.expectations()) {
    const std::optional<std::string> value = get(expected.name());
    const bool holds = expected.ending().empty() ? !value : value && value->ends_with(expected.ending());
    if (!holds) return false;
  }
  for (const proto::Put& put : commit.puts()) run(put_, {put.name(), put.value()});
  for (const std::string& name : commit.deletes()) run(delete_, {name});
  return true;
}

void SqliteFile::in_transaction(const std::function<void()>& work) {
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (const std::runtime_error&) {
    // Some errors have rolled back already, so this one's result says nothing.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void SqliteFile::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string reason = sqlite3_errstr(status);
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    throw StoreDamaged(path_ + " is damaged (" + reason + "). Restore a backup, with `tfaas host restore`.");
  }
  const int cause = status == SQLITE_IOERR ? sqlite3_system_errno(database_.get()) : 0;
  const bool is_full = status == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  throw std::runtime_error(path_ + ": " + (is_full ? "the host's disk is full" : reason));
}

void SqliteFile::execute(const char* sql) { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

SqliteFile::Statement SqliteFile::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return Statement(statement);
}

std::optional<std::string> SqliteFile::run(const Statement& statement,
                                           std::initializer_list<std::string_view> parameters) {
  int index = 0;
  for (const std::string_view parameter : parameters) {
    check(sqlite3_bind_blob64(statement.get(), ++index, parameter.data(), parameter.size(), SQLITE_STATIC));
  }
  const int status = sqlite3_step(statement.get());
  std::optional<std::string> value;
  if (status == SQLITE_ROW) {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement.get(), 0));
    value.emplace(data, data + sqlite3_column_bytes(statement.get(), 0));
  }
  sqlite3_reset(statement.get());
  check(status);
  return value;
}

}  // namespace tfaas::host
