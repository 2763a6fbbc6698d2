#include "host/sqlite_store.h"

#include <cerrno>

namespace tfaas::host {

SqliteStore::SqliteStore(const std::filesystem::path& path) : path_(path) {
  sqlite3* database = nullptr;
  const int status = sqlite3_open(path.c_str(), &database);
  database_.reset(database);
  check(status);
  sqlite3_busy_timeout(database, 5000);

  const std::optional<std::string> version = run(prepare("PRAGMA user_version"), {});
  if (version != "0" && version != "1") {
    throw std::runtime_error(path_ + " was written by a newer tfaas. Upgrade tfaas to open it.");
  }
  // In WAL mode, only FULL makes a commit outlast a power cut.
  execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216");
  if (version == "0") {
    execute("BEGIN; CREATE TABLE records(name BLOB PRIMARY KEY, value BLOB NOT NULL); PRAGMA user_version = 1; COMMIT");
  }
  get_ = prepare("SELECT value FROM records WHERE name = ?");
  put_ = prepare("INSERT OR REPLACE INTO records VALUES(?, ?)");
  delete_ = prepare("DELETE FROM records WHERE name = ?");
}

std::optional<std::string> SqliteStore::get(const std::string& name) { return run(get_, {name}); }

void SqliteStore::commit(const proto::Commit& commit) {
  execute("BEGIN IMMEDIATE");
  try {
    for (const proto::Put& put : commit.puts()) run(put_, {put.name(), put.value()});
    for (const std::string& name : commit.deletes()) run(delete_, {name});
    execute("COMMIT");
  } catch (const std::runtime_error&) {
    // Some errors have rolled back already, so this one's result says nothing.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void SqliteStore::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string reason = sqlite3_errstr(status);
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    throw StoreDamaged(path_ + " is damaged (" + reason + "). Restore the data folder from a copy.");
  }
  const int cause = status == SQLITE_IOERR ? sqlite3_system_errno(database_.get()) : 0;
  const bool is_full = status == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  throw std::runtime_error(path_ + ": " + (is_full ? "the host's disk is full" : reason));
}

void SqliteStore::execute(const char* sql) { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

SqliteStore::Statement SqliteStore::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return Statement(statement);
}

std::optional<std::string> SqliteStore::run(const Statement& statement,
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
