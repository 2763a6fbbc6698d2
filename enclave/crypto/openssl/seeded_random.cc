#include "enclave/crypto/seeded_random.h"

#include <openssl/core_names.h>
#include <openssl/rand.h>

#include <array>
#include <cstdlib>

#include "enclave/crypto/openssl/openssl.h"

namespace tfaas::crypto {
namespace {

using Generator = Owned<EVP_RAND_CTX, EVP_RAND_CTX_free>;

Generator share(EVP_RAND_CTX* generator) {
  must(EVP_RAND_CTX_up_ref(must(generator)) == 1);
  return Generator(generator);
}

Generator instantiate(const char* name, EVP_RAND_CTX* parent, const OSSL_PARAM* parameters) {
  const Owned<EVP_RAND, EVP_RAND_free> algorithm(must(EVP_RAND_fetch(nullptr, name, nullptr)));
  Generator generator(must(EVP_RAND_CTX_new(algorithm.get(), parent)));
  must(EVP_RAND_instantiate(generator.get(), RAND_DRBG_STRENGTH, 0, nullptr, 0, parameters) == 1);
  return generator;
}

// Takes over both. A thread with the wrong ones cannot go on.
void install(Generator for_public, Generator for_private) noexcept {
  if (RAND_set0_public(nullptr, for_public.release()) != 1) std::abort();
  if (RAND_set0_private(nullptr, for_private.release()) != 1) std::abort();
}

}  // namespace

// The thread's own generators, for afterwards.
struct SeededRandom::Native {
  Generator for_public = share(RAND_get0_public(nullptr));
  Generator for_private = share(RAND_get0_private(nullptr));
};

SeededRandom::SeededRandom(ByteView seed, ByteView label) : state_(std::make_unique<Native>()) {
  // OpenSSL's way to give a DRBG chosen entropy: a parent that hands over just these bytes.
  unsigned strength = RAND_DRBG_STRENGTH;
  Bytes entropy(seed);
  Bytes nonce = "tfaas/1 seeded random " + Bytes(label);
  const std::array source_parameters{
      OSSL_PARAM_construct_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
      OSSL_PARAM_construct_octet_string(OSSL_RAND_PARAM_TEST_ENTROPY, entropy.data(), entropy.size()),
      OSSL_PARAM_construct_octet_string(OSSL_RAND_PARAM_TEST_NONCE, nonce.data(), nonce.size()),
      OSSL_PARAM_construct_end()};
  const Generator source = instantiate("TEST-RAND", nullptr, source_parameters.data());

  // Reseeding by the clock would change the stream.
  std::string cipher = "AES-256-CTR";
  time_t never = 0;
  const std::array parameters{OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_CIPHER, cipher.data(), 0),
                              OSSL_PARAM_construct_time_t(OSSL_DRBG_PARAM_RESEED_TIME_INTERVAL, &never),
                              OSSL_PARAM_construct_end()};
  const Generator seeded = instantiate("CTR-DRBG", source.get(), parameters.data());
  install(share(seeded.get()), share(seeded.get()));
}

SeededRandom::~SeededRandom() { install(std::move(state_->for_public), std::move(state_->for_private)); }

}  // namespace tfaas::crypto
