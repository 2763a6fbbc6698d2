#include "host/store/sqlite_file.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "boundary/files.h"

namespace tfaas::host {
namespace {

class SqliteFileTest : public testing::Test {
 protected:
  SqliteFileTest() { std::filesystem::create_directories(folder); }
  ~SqliteFileTest() override { std::filesystem::remove_all(folder); }

  void execute(const char* sql) const {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  static proto::Commit puts(std::initializer_list<std::pair<std::string, std::string>> records) {
    proto::Commit commit;
    for (const auto& [name, value] : records) {
      proto::Put* put = commit.add_puts();
      put->set_name(name);
      put->set_value(value);
    }
    return commit;
  }

  std::filesystem::path folder = testing::TempDir() + "tfaas-store-" + std::to_string(getpid());
  std::filesystem::path path = folder / "store.sqlite";
};

TEST_F(SqliteFileTest, KeepsWhatWasCommittedAcrossAReopening) {
  const std::string binary("a\0\xff", 3);
  SqliteFile(path).commit(puts({{binary, binary}, {"empty", ""}, {"gone", "x"}}));
  proto::Commit removal;
  removal.add_deletes("gone");
  SqliteFile(path).commit(removal);

  SqliteFile store(path);
  EXPECT_EQ(store.get(binary), binary);
  EXPECT_EQ(store.get("empty"), "");
  EXPECT_EQ(store.get("gone"), std::nullopt);
}

TEST_F(SqliteFileTest, AppliesNoPartOfACommitThatFails) {
  SqliteFile store(path);
  execute("CREATE TRIGGER fault BEFORE INSERT ON records WHEN length(NEW.value) = 3 BEGIN SELECT RAISE(FAIL, ''); END");
  EXPECT_THROW(store.commit(puts({{"first", "1"}, {"second", "bad"}})), std::runtime_error);
  store.commit(puts({{"third", "3"}}));
  EXPECT_EQ(store.get("first"), std::nullopt);
  EXPECT_EQ(store.get("third"), "3");
}

TEST_F(SqliteFileTest, RefusesANewerFormat) {
  SqliteFile(path).commit({});
  execute("PRAGMA user_version = 2");
  EXPECT_THROW(SqliteFile{path}, std::runtime_error);
}

TEST_F(SqliteFileTest, ReportsADamagedFileAndLeavesItAlone) {
  const std::string garbage(4096, 'x');
  boundary::replace_file(path, garbage);
  EXPECT_THROW(SqliteFile{path}, StoreDamaged);
  EXPECT_EQ(boundary::read_file(path), garbage);
}

}  // namespace
}  // namespace tfaas::host
