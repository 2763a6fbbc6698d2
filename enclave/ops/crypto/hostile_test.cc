// Calls every cryptographic op with arguments of the right types and no sense, in any order. What the ops give back
// joins the stock of arguments, whole and damaged, so that real keys, signatures and ciphertexts meet the wrong ops.
#include <gtest/gtest.h>
#include <malloc.h>
#include <openssl/rsa.h>

#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "enclave/ops/crypto/key.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr size_t kMemoryBytes = 4 << 20;

class Stock {
 public:
  size_t below(size_t limit) { return random_() % limit; }
  template <typename Items>
  auto& pick(Items& items) {
    return items[below(items.size())];
  }

  double number() {
    static const std::vector<double> kNumbers{
        -3, -2, -1, 0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 16, 32, 512, 512, 1024, 0.5, 1e9, 4294967296.0, 1e300, NAN};
    return pick(kNumbers);
  }

  std::string text() {
    static const std::vector<std::string> kWords{"",
                                                 "null",
                                                 "DSA",
                                                 "PEM",
                                                 "DER",
                                                 "PEM",
                                                 "DER",
                                                 "SubjectPublicKeyInfo",
                                                 "PrivateKeyInfo",
                                                 "type-specific",
                                                 "PUBLIC KEY",
                                                 "RSA PUBLIC KEY",
                                                 "PRIVATE KEY",
                                                 "ENCRYPTED PRIVATE KEY",
                                                 "RSA PRIVATE KEY",
                                                 "EC PRIVATE KEY",
                                                 "CERTIFICATE",
                                                 "aes-128-cbc"};
    // Names that suit each other come more often, so that the ops get far.
    constexpr std::array kFavourites{"sha256", "prime256v1", "aes-256-gcm", "DER", "PrivateKeyInfo", "PRIVATE KEY"};
    if (below(2) == 0) return pick(kFavourites);
    const size_t kind = below(5);
    if (kind == 0) return pick(kKeyTypes);
    if (kind == 1) return pick(kCurves);
    if (kind == 2) return digest_names()[below(digest_names().size())];
    return kind == 3 && !texts_.empty() ? pick(texts_) : pick(kWords);
  }

  Bytes bytes() {
    static const std::vector<size_t> kSizes{0, 1, 3, 8, 12, 15, 16, 16, 17, 20, 24, 32, 32, 57, 64, 129, 1025, 1026};
    // The size of many keys and digests.
    if (below(5) == 0) return Bytes(32, pick(kFillers));
    if (outputs_.empty() || below(2) == 0) return Bytes(pick(kSizes), pick(kFillers));
    Bytes output = pick(std::next(outputs_.begin(), static_cast<long>(below(outputs_.size())))->second);
    if (output.empty() || below(2) == 0) return output;
    if (below(4) == 0) return output.substr(0, below(output.size()));
    pick(output) = static_cast<char>(random_());
    return output;
  }

  Resource& resource() {
    if (resources_.empty()) throw Error{"TypeError", "Expected a handle"};
    return *pick(std::next(resources_.begin(), static_cast<long>(below(resources_.size())))->second);
  }

  void keep(std::string_view maker, Value value) {
    if (auto* list = std::get_if<List>(&value)) {
      for (Value& item : *list) keep(maker, std::move(item));
    }
    if (auto* text = std::get_if<Latin1>(&value); text != nullptr && texts_.size() < 28) texts_.push_back(text->text);
    if (auto* buffer = std::get_if<Buffer>(&value)) add(outputs_[maker], std::move(buffer->bytes));
    if (auto* resource = std::get_if<std::unique_ptr<Resource>>(&value)) add(resources_[maker], std::move(*resource));
  }

 private:
  static constexpr std::array kFillers{'\0', '\1', '\4', 'a', '\xff'};

  template <typename T>
  void add(std::vector<T>& items, T item) {
    (items.size() < 12 ? items.emplace_back() : pick(items)) = std::move(item);
  }

  std::mt19937 random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  std::vector<std::string> texts_;
  // By the op that made them, so that the rare ones are not crowded out.
  std::map<std::string_view, std::vector<Bytes>> outputs_;
  std::map<std::string_view, std::vector<std::unique_ptr<Resource>>> resources_;
};

// Makes up each argument when it is first asked for.
class HostileArguments : public Arguments {
 public:
  explicit HostileArguments(Stock& stock) : stock_(stock), count_(stock.below(9)) {}

  [[nodiscard]] bool has(int index) const override { return std::cmp_less(index, count_); }
  [[nodiscard]] bool boolean(int /*index*/) const override { return stock_.below(2) == 0; }
  [[nodiscard]] double number(int /*index*/) const override { return stock_.number(); }
  [[nodiscard]] std::string utf8(int /*index*/) const override { return stock_.text(); }
  [[nodiscard]] std::string latin1(int index) const override { return utf8(index); }
  [[nodiscard]] std::u16string utf16(int /*index*/) const override { return {}; }
  [[nodiscard]] std::span<char> writable(int index) const override {
    if (!bytes_.contains(index)) bytes_[index] = stock_.bytes();
    return bytes_[index];
  }
  void reserve(size_t size_bytes) const override {
    if (size_bytes > kMemoryBytes) throw Error{"RangeError", "The function is out of memory"};
  }
  [[nodiscard]] bool is_interrupted() const override { return ++polls_ > 200; }

 protected:
  [[nodiscard]] Resource& any_resource(int /*index*/) const override { return stock_.resource(); }

 private:
  Stock& stock_;
  size_t count_;
  mutable std::map<int, Bytes> bytes_;
  mutable int polls_ = 0;
};

// The name of the error, or nothing if the op succeeded.
std::string run(const Op& op, Stock& stock) {
  try {
    stock.keep(op.name, op.run(HostileArguments(stock)));
    return "";
  } catch (const Error& error) {
    return error.name;
  }
}

TEST(CryptoOps, SurviveAnyArgumentsAndLeaveNoErrorQueued) {
  constexpr int kSuccessesWanted = 40;
  constexpr int kRounds = 20'000;
  Stock stock;
  ASSERT_EQ(run(*find_op("listCiphers"), stock), "");
  // Chance seldom makes these.
  const auto keep_key = [&](std::string_view name, EVP_PKEY* key) {
    stock.keep(name, std::make_unique<Key>(Pkey(key), true));
  };
  for (const char* name : {"first RSA", "second RSA"})
    keep_key(name, EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{512}));
  keep_key("EC", EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  stock.keep("a point of P-256",
             Buffer{from_hex("036b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296").value()});
  std::map<std::string_view, int> successes;
  for (int round = 0; round < kRounds; ++round) {
    for (const auto table : {hash_ops, kdf_ops, cipher_ops, key_part_ops, key_format_ops, key_use_ops}) {
      for (const Op& op : table()) {
        // An op that succeeds easily is run less, to leave time for those that seldom do.
        if (successes[op.name] >= kSuccessesWanted && round % 200 != 0) continue;
        if (run(op, stock).empty()) ++successes[op.name];
        ASSERT_EQ(ERR_peek_error(), 0U) << op.name << " in round " << round;
      }
    }
  }
  for (const auto& [name, count] : successes) EXPECT_GT(count, 0) << name << " never got past its checks";
}

TEST(CryptoOps, RefuseAnRsaKeyOfThreePrimes) {
  const PkeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr));
  EVP_PKEY* key = nullptr;
  ASSERT_EQ(EVP_PKEY_keygen_init(context.get()), 1);
  ASSERT_EQ(EVP_PKEY_CTX_set_rsa_keygen_bits(context.get(), 1024), 1);
  ASSERT_EQ(EVP_PKEY_CTX_set_rsa_keygen_primes(context.get(), 3), 1);
  ASSERT_EQ(EVP_PKEY_generate(context.get(), &key), 1);
  EXPECT_THROW(const Key refused(Pkey{key}, true), Error);
}

class PublicKeyArguments : public HostileArguments {
 public:
  PublicKeyArguments(Stock& stock, Bytes der) : HostileArguments(stock), der_(std::move(der)) {}
  [[nodiscard]] std::string utf8(int /*index*/) const override { return "PUBLIC KEY"; }
  [[nodiscard]] std::span<char> writable(int /*index*/) const override { return der_; }

 private:
  mutable Bytes der_;
};

TEST(CryptoOps, KeepNothingForKeysOfUnknownAlgorithms) {
  Stock stock;
  const auto read_many = [&] {
    for (int count = 0; count < 2000; ++count) {
      Bytes der = from_hex("300e300806062b060000000003020000").value();
      for (size_t index = 8; index < 12; ++index) der[index] = static_cast<char>(stock.below(128));
      EXPECT_THROW(find_op("readKey")->run(PublicKeyArguments(stock, der)), Error);
    }
    return mallinfo().uordblks;
  };
  const int before_bytes = read_many();
  EXPECT_LT(read_many() - before_bytes, 10'000);
}

}  // namespace
}  // namespace tfaas::ops
