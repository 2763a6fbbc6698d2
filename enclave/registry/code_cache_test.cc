#include "enclave/registry/code_cache.h"

#include "enclave/base/limits.h"
#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class CodeCaches : public TestRealm {
 protected:
  using Store = std::map<Bytes, Bytes>;

  // Gives the records that it wrote.
  Store write(const CodeCacheKey& key, ByteView cache) {
    const Store before = host.records;
    Records::Batch batch(records);
    put_code_cache(key, cache, batch);
    EXPECT_TRUE(host.finish(records.commit(std::move(batch))));
    Store written = host.records;
    std::erase_if(written, [&](const auto& record) {
      return before.contains(record.first) && before.at(record.first) == record.second;
    });
    return written;
  }

  bool reads(const CodeCacheKey& key, ByteView expected) {
    const CodeCache cache = host.finish(read_code_cache(&records, key));
    return cache && *cache == expected;
  }
  bool reads_nothing(const CodeCacheKey& key) { return !host.finish(read_code_cache(&records, key)); }

  FunctionRef load() { return *host.finish(start_find("f")); }
  FunctionRef load_and_compile() {
    FunctionRef function = load();
    function->code_cache = std::make_shared<const Bytes>("compiled");
    return function;
  }

  const CodeCacheKey key{"runtime", "ann/f", "hash"};
  const Bytes large_code = Bytes(kLeastCachedBundleBytes, ' ');
  const Bytes three_pieces = Bytes(kMiB, 'a') + "end";
};

TEST_F(CodeCaches, AreOnlyForTheirRuntimeAndTheirFunctionsIdAndHash) {
  const Store own = write(key, "compiled");
  EXPECT_TRUE(reads(key, "compiled"));
  EXPECT_TRUE(reads_nothing({"other runtime", key.id, key.hash}));
  EXPECT_TRUE(reads_nothing({key.measurement, key.id, "other hash"}));

  const CodeCacheKey bobs{key.measurement, "bob/f", key.hash};
  host.records[write(bobs, "bob's").begin()->first] = own.begin()->second;
  EXPECT_TRUE(reads_nothing(bobs));
}

TEST_F(CodeCaches, AreNotUsedIfTheHostChangesDropsSwapsOrRollsBackAPiece) {
  const Store earlier = write(key, Bytes(three_pieces.size(), 'b'));
  const Store pieces = write(key, three_pieces);
  ASSERT_EQ(pieces.size(), 3U);
  for (const auto& [name, value] : pieces) {
    Bytes changed = value;
    changed[changed.size() / 2] ^= 1;
    const Bytes& neighbour = (name == pieces.begin()->first ? *pieces.rbegin() : *pieces.begin()).second;
    for (const Bytes& lie : {changed, neighbour, earlier.at(name)}) {
      host.records[name] = lie;
      EXPECT_TRUE(reads_nothing(key));
    }
    host.records.erase(name);
    EXPECT_TRUE(reads_nothing(key));
    host.records[name] = value;
    EXPECT_TRUE(reads(key, three_pieces));
  }
}

TEST_F(CodeCaches, LeaveNoPieceOfALongerOneBehind) {
  const size_t count = host.records.size();
  write(key, three_pieces);
  write(key, "short");
  EXPECT_EQ(host.records.size(), count + 1);
}

TEST_F(CodeCaches, LoadWithTheirVersionAlone) {
  ASSERT_EQ(deploy(ann, {{"f", large_code}}), "ok");
  host.finish(registry->keep_code_cache(load_and_compile()));
  restart();
  const CodeCache loaded = load()->code_cache;
  ASSERT_TRUE(loaded);
  EXPECT_EQ(*loaded, "compiled");

  // Of the same length, which is all that V8 itself would check.
  ASSERT_EQ(deploy(ann, {{"f", Bytes(large_code.size(), ';')}}), "ok");
  EXPECT_FALSE(load()->code_cache);
}

TEST_F(CodeCaches, GoWithTheirFunctionEvenIfOneIsMadeMeanwhile) {
  ASSERT_EQ(deploy(ann, {{"f", large_code}}), "ok");
  const FunctionRef function = load_and_compile();
  const CodeCacheKey own{"", function->id, function->hash};
  host.finish(registry->keep_code_cache(function));
  ASSERT_TRUE(reads(own, "compiled"));

  const auto removal = registry->remove(ann.id, "f");
  for (bool is_removed = false; !is_removed; is_removed = !host.step() || removal.await_ready())
    std::ignore = registry->keep_code_cache(function);
  host.finish(registry->keep_code_cache(function));
  EXPECT_TRUE(host.finish(removal));
  EXPECT_TRUE(reads_nothing(own));
}

}  // namespace
}  // namespace tfaas
