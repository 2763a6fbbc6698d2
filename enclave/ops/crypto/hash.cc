// Hashes, HMAC and random bytes.
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "enclave/ops/crypto/support.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr size_t kMaxDigestBytes = 16 << 20;
constexpr size_t kMaxHmacKeyBytes = 1 << 20;

// A context is null once it has given its result.
struct Hash : Resource {
  DigestContext context{must(EVP_MD_CTX_new())};
};

struct Hmac : Resource {
  MacContext context;
};

template <typename T>
T& unfinished(const Arguments& arguments) {
  T& state = arguments.resource<T>(0);
  if (!state.context) throw Error{"InvalidStateError", "Digest already called"};
  return state;
}

void absorb(const Arguments& arguments, EVP_MD_CTX* context, ByteView data) {
  in_pieces(arguments, data,
            [&](ByteView piece) { check(EVP_DigestUpdate(context, piece.data(), piece.size()) == 1); });
}

// (name) -> size in bytes, which is 0 where the caller chooses it
Value digest_size(const Arguments& arguments) {
  const Digest digest = digest_in(arguments, 0);
  return EVP_MD_xof(digest.get()) != 0 ? 0.0 : static_cast<double>(EVP_MD_get_size(digest.get()));
}

// (name, data)
Value digest(const Arguments& arguments) {
  const DigestContext context(must(EVP_MD_CTX_new()));
  check(EVP_DigestInit_ex2(context.get(), digest_in(arguments, 0).get(), nullptr) == 1);
  absorb(arguments, context.get(), arguments.bytes(1));
  Bytes output(EVP_MAX_MD_SIZE, '\0');
  unsigned int size = 0;
  check(EVP_DigestFinal_ex(context.get(), writable_data(output), &size) == 1);
  return Buffer{output.substr(0, size)};
}

// (name) -> hash
Value hash_start(const Arguments& arguments) {
  auto hash = std::make_unique<Hash>();
  check(EVP_DigestInit_ex2(hash->context.get(), digest_in(arguments, 0).get(), nullptr) == 1);
  return hash;
}

// (hash) -> hash
Value hash_copy(const Arguments& arguments) {
  auto copy = std::make_unique<Hash>();
  check(EVP_MD_CTX_copy_ex(copy->context.get(), unfinished<Hash>(arguments).context.get()) == 1);
  return copy;
}

// (hash, data)
Value hash_update(const Arguments& arguments) {
  absorb(arguments, unfinished<Hash>(arguments).context.get(), arguments.bytes(1));
  return {};
}

// (hash, size in bytes if the algorithm has none of its own)
Value hash_finish(const Arguments& arguments) {
  const DigestContext context = std::move(unfinished<Hash>(arguments).context);
  if (EVP_MD_xof(EVP_MD_CTX_get0_md(context.get())) != 0) {
    Bytes output = make_output(arguments, arguments.integer(1, 0, kMaxDigestBytes));
    check(output.empty() || EVP_DigestFinalXOF(context.get(), writable_data(output), output.size()) == 1);
    return Buffer{std::move(output)};
  }
  Bytes output(EVP_MD_CTX_get_size(context.get()), '\0');
  check(EVP_DigestFinal_ex(context.get(), writable_data(output), nullptr) == 1);
  return Buffer{std::move(output)};
}

// (name, key) -> hmac
Value hmac_start(const Arguments& arguments) {
  const ByteView key = bytes_up_to(arguments, 1, kMaxHmacKeyBytes);
  auto hmac = std::make_unique<Hmac>();
  hmac->context = start_hmac(digest_in(arguments, 0).get(), key);
  return hmac;
}

// (hmac, data)
Value hmac_update(const Arguments& arguments) {
  EVP_MAC_CTX* context = unfinished<Hmac>(arguments).context.get();
  in_pieces(arguments, arguments.bytes(1),
            [&](ByteView piece) { check(EVP_MAC_update(context, unsigned_data(piece), piece.size()) == 1); });
  return {};
}

// (hmac)
Value hmac_finish(const Arguments& arguments) {
  const MacContext context = std::move(unfinished<Hmac>(arguments).context);
  Bytes output(EVP_MAX_MD_SIZE, '\0');
  size_t size = 0;
  check(EVP_MAC_final(context.get(), writable_data(output), &size, output.size()) == 1);
  return Buffer{output.substr(0, size)};
}

// (bytes, bytes). Takes the same time wherever they differ.
Value secrets_equal(const Arguments& arguments) {
  const ByteView first = arguments.bytes(0);
  const ByteView second = arguments.bytes(1);
  return first.size() == second.size() && CRYPTO_memcmp(first.data(), second.data(), first.size()) == 0;
}

// (bytes)
Value fill_random(const Arguments& arguments) {
  const std::span<char> memory = arguments.writable(0);
  must(RAND_bytes_ex(nullptr, reinterpret_cast<unsigned char*>(memory.data()), memory.size(), 0) == 1);
  return {};
}

Value list_digests(const Arguments& /*arguments*/) { return to_list(digest_names()); }

}  // namespace

std::span<const Op> hash_ops() {
  static constexpr std::array kOps{
      Op{"listDigests", list_digests},
      Op{"digestSize", leaving_no_errors<digest_size>},
      Op{"digest", leaving_no_errors<digest>},
      Op{"hashStart", leaving_no_errors<hash_start>},
      Op{"hashCopy", leaving_no_errors<hash_copy>},
      Op{"hashUpdate", leaving_no_errors<hash_update>},
      Op{"hashFinish", leaving_no_errors<hash_finish>},
      Op{"hmacStart", leaving_no_errors<hmac_start>},
      Op{"hmacUpdate", leaving_no_errors<hmac_update>},
      Op{"hmacFinish", leaving_no_errors<hmac_finish>},
      Op{"secretsEqual", secrets_equal},
      Op{"fillRandom", leaving_no_errors<fill_random>, true},
      Op{"fillMathRandom", leaving_no_errors<fill_random>, true},
  };
  return kOps;
}

}  // namespace tfaas::ops
