// Symmetric ciphers.
#include <utility>

#include "enclave/ops/crypto/support.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr std::array kCipherNames{"aes-128-cbc",       "aes-128-cfb",  "aes-128-cfb8", "aes-128-ctr",  "aes-128-ecb",
                                  "aes-128-gcm",       "aes-128-ofb",  "aes-128-wrap", "aes-192-cbc",  "aes-192-cfb",
                                  "aes-192-cfb8",      "aes-192-ctr",  "aes-192-ecb",  "aes-192-gcm",  "aes-192-ofb",
                                  "aes-192-wrap",      "aes-256-cbc",  "aes-256-cfb",  "aes-256-cfb8", "aes-256-ctr",
                                  "aes-256-ecb",       "aes-256-gcm",  "aes-256-ofb",  "aes-256-wrap", "chacha20",
                                  "chacha20-poly1305", "des-ede3-cbc", "des-ede3-ecb"};
constexpr int kMaxTagBytes = 16;
constexpr size_t kMaxIvBytes = 128;

using Algorithm = Owned<EVP_CIPHER, EVP_CIPHER_free>;
using Context = Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

struct Cipher : Resource {
  // Null once it has finished or failed.
  Context context{must(EVP_CIPHER_CTX_new())};
  bool has_data = false;
};

Algorithm algorithm_in(const Arguments& arguments) {
  return Algorithm(check(EVP_CIPHER_fetch(nullptr, one_of(arguments, 0, kCipherNames), nullptr)));
}

bool is_aead(const EVP_CIPHER* algorithm) { return (EVP_CIPHER_get_flags(algorithm) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0; }
bool is_aead(const Context& context) { return is_aead(EVP_CIPHER_CTX_get0_cipher(context.get())); }

Cipher& unfinished_cipher(const Arguments& arguments) {
  auto& cipher = arguments.resource<Cipher>(0);
  if (!cipher.context) throw Error{"InvalidStateError", "The cipher has finished"};
  return cipher;
}

Value list_ciphers(const Arguments& /*arguments*/) { return to_list(kCipherNames); }

// (name) -> [key, IV and block size in bytes, OpenSSL's number for it]
Value describe_cipher(const Arguments& arguments) {
  const Algorithm algorithm = algorithm_in(arguments);
  List facts;
  for (const auto get :
       {EVP_CIPHER_get_key_length, EVP_CIPHER_get_iv_length, EVP_CIPHER_get_block_size, EVP_CIPHER_get_nid}) {
    facts.emplace_back(static_cast<double>(get(algorithm.get())));
  }
  return facts;
}

// (name, whether to encrypt, key, IV) -> cipher
Value cipher_start(const Arguments& arguments) {
  const Algorithm algorithm = algorithm_in(arguments);
  const ByteView key = arguments.bytes(2);
  const ByteView iv = bytes_up_to(arguments, 3, kMaxIvBytes);
  auto cipher = std::make_unique<Cipher>();
  EVP_CIPHER_CTX* context = cipher->context.get();
  check(EVP_CipherInit_ex2(context, algorithm.get(), nullptr, nullptr, arguments.boolean(1) ? 1 : 0, nullptr) == 1);
  if (EVP_CIPHER_get_mode(algorithm.get()) == EVP_CIPH_GCM_MODE && !iv.empty()) {
    check(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, static_cast<int>(iv.size()), nullptr) == 1);
  }
  // OpenSSL is told neither length, and reads as much as it expects.
  if (!std::cmp_equal(key.size(), EVP_CIPHER_CTX_get_key_length(context)))
    throw Error{"RangeError", "Invalid key length"};
  if (!std::cmp_equal(iv.size(), EVP_CIPHER_CTX_get_iv_length(context))) throw Error{"RangeError", "Invalid IV length"};
  check(EVP_CipherInit_ex2(context, nullptr, unsigned_data(key), iv.empty() ? nullptr : unsigned_data(iv), -1,
                           nullptr) == 1);
  return cipher;
}

// (cipher, whether to pad)
Value cipher_set_padding(const Arguments& arguments) {
  check(EVP_CIPHER_CTX_set_padding(unfinished_cipher(arguments).context.get(), arguments.boolean(1) ? 1 : 0) == 1);
  return {};
}

// (cipher, associated data)
Value cipher_authenticate(const Arguments& arguments) {
  const Cipher& cipher = unfinished_cipher(arguments);
  // Any other cipher would write its output through the null pointer.
  if (!is_aead(cipher.context) || cipher.has_data)
    throw Error{"InvalidStateError", "The cipher takes no associated data now"};
  in_pieces(arguments, arguments.bytes(1), [&](ByteView piece) {
    int size = 0;
    check(EVP_CipherUpdate(cipher.context.get(), nullptr, &size, unsigned_data(piece),
                           static_cast<int>(piece.size())) == 1);
  });
  return {};
}

// (cipher, data)
Value cipher_update(const Arguments& arguments) {
  Cipher& cipher = unfinished_cipher(arguments);
  // A key is wrapped in one piece.
  const bool wraps = EVP_CIPHER_CTX_get_mode(cipher.context.get()) == EVP_CIPH_WRAP_MODE;
  const ByteView data = bytes_up_to(arguments, 1, wraps ? kPieceBytes : SIZE_MAX);
  Bytes output = make_output(arguments, data.size() + (2 * EVP_MAX_BLOCK_LENGTH));
  Context context = std::move(cipher.context);
  size_t output_bytes = 0;
  in_pieces(arguments, data, [&](ByteView piece) {
    int size = 0;
    check(EVP_CipherUpdate(context.get(), writable_data(output) + output_bytes, &size, unsigned_data(piece),
                           static_cast<int>(piece.size())) == 1 &&
          size >= 0);
    output_bytes += size;
    cipher.has_data = true;
  });
  cipher.context = std::move(context);
  output.resize(output_bytes);
  return Buffer{std::move(output)};
}

// (cipher, the tag if it decrypts with one) -> [the last of the output, the tag if it encrypts with one]
Value cipher_finish(const Arguments& arguments) {
  const Context context = std::move(unfinished_cipher(arguments).context);
  const bool encrypts = EVP_CIPHER_CTX_is_encrypting(context.get()) == 1;
  if (is_aead(context) && !encrypts) {
    Bytes tag(bytes_up_to(arguments, 1, kMaxTagBytes));
    check(!tag.empty() &&
          EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_AEAD_SET_TAG, static_cast<int>(tag.size()), tag.data()) == 1);
  }
  Bytes output(EVP_MAX_BLOCK_LENGTH, '\0');
  int size = 0;
  check(EVP_CipherFinal_ex(context.get(), writable_data(output), &size) == 1);
  List result;
  result.emplace_back(Buffer{output.substr(0, size)});
  if (is_aead(context) && encrypts) {
    Bytes tag(kMaxTagBytes, '\0');
    check(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_AEAD_GET_TAG, kMaxTagBytes, tag.data()) == 1);
    result.emplace_back(Buffer{std::move(tag)});
  }
  return result;
}

}  // namespace

std::span<const Op> cipher_ops() {
  static constexpr std::array kOps{
      Op{"listCiphers", list_ciphers},
      Op{"describeCipher", leaving_no_errors<describe_cipher>},
      Op{"cipherStart", leaving_no_errors<cipher_start>},
      Op{"cipherSetPadding", leaving_no_errors<cipher_set_padding>},
      Op{"cipherAuthenticate", leaving_no_errors<cipher_authenticate>},
      Op{"cipherUpdate", leaving_no_errors<cipher_update>},
      Op{"cipherFinish", leaving_no_errors<cipher_finish>},
  };
  return kOps;
}

}  // namespace tfaas::ops
