// Reads and writes keys in DER and PEM. OpenSSL's readers of "any key" are not used. They work on a DSA key or a
// passphrase for as long as the input asks, may prompt on the terminal, and cache each unknown algorithm for ever.
#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <algorithm>

#include "enclave/ops/crypto/key.h"
#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

constexpr size_t kMaxDerBytes = 32 * 1024;
constexpr size_t kMaxPemBytes = 1 << 20;
constexpr size_t kMaxPassphraseBytes = PEM_BUFSIZE;
constexpr int64_t kMaxPassphraseIterations = 2'000'000;
constexpr std::array kCiphers{"aes-128-cbc", "aes-192-cbc", "aes-256-cbc", "des-ede3-cbc"};

void free_sequence(ASN1_SEQUENCE_ANY* members) { sk_ASN1_TYPE_pop_free(members, ASN1_TYPE_free); }
void free_memory(void* memory) { OPENSSL_free(memory); }
template <typename T>
using Memory = Owned<T, free_memory>;
using PrivateKeyInfo = Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;

template <typename T>
T* parse(T* (*reader)(T**, const unsigned char**, long), ByteView der) {
  const unsigned char* cursor = unsigned_data(der);
  return check(reader(nullptr, &cursor, static_cast<long>(der.size())));
}

ByteView passphrase_in(const Arguments& arguments, int index) {
  if (!arguments.has(index)) throw Error{"MissingPassphraseError", "Passphrase required for encrypted key"};
  return bytes_up_to(arguments, index, kMaxPassphraseBytes);
}

const char* key_type_of(const ASN1_OBJECT* algorithm) {
  // In the order of kKeyTypes.
  constexpr std::array<int, kKeyTypes.size()> kIds{
      NID_rsaEncryption, NID_rsassaPss, NID_X9_62_id_ecPublicKey, NID_ED25519, NID_ED448, NID_X25519, NID_X448};
  const auto* found = std::ranges::find(kIds, OBJ_obj2nid(algorithm));
  if (found == kIds.end()) throw Error{"NotSupportedError", "This type of key is not offered"};
  return kKeyTypes.at(found - kIds.begin());
}

void check_cipher(int id) {
  if (std::ranges::none_of(kCiphers, [&](const char* name) { return OBJ_ln2nid(name) == id; })) {
    throw Error{"NotSupportedError", "A key must be encrypted with AES-CBC or triple DES"};
  }
}

Pkey decode_key(ByteView der, const char* structure, const char* type, int selection) {
  EVP_PKEY* key = nullptr;
  const Owned<OSSL_DECODER_CTX, OSSL_DECODER_CTX_free> decoder(
      must(OSSL_DECODER_CTX_new_for_pkey(&key, "DER", structure, type, selection, nullptr, nullptr)));
  const unsigned char* cursor = unsigned_data(der);
  size_t size = der.size();
  check(OSSL_DECODER_from_data(decoder.get(), &cursor, &size) == 1);
  return Pkey(key);
}

// The DER of the sequence that is this one among the sequences inside another.
Bytes inner_sequence(ByteView der, int position) {
  const Owned<ASN1_SEQUENCE_ANY, free_sequence> members(parse(d2i_ASN1_SEQUENCE_ANY, der));
  for (int index = 0; index < sk_ASN1_TYPE_num(members.get()); ++index) {
    const ASN1_TYPE* member = sk_ASN1_TYPE_value(members.get(), index);
    if (member->type != V_ASN1_SEQUENCE || position-- > 0) continue;
    const ASN1_STRING* found = member->value.sequence;
    return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(found)),
            static_cast<size_t>(ASN1_STRING_length(found))};
  }
  throw Error{"OperationError", "sequence missing"};
}

Pkey open_public_key(ByteView der) {
  const Owned<X509_ALGOR, X509_ALGOR_free> algorithm(parse(d2i_X509_ALGOR, inner_sequence(der, 0)));
  return decode_key(der, "SubjectPublicKeyInfo", key_type_of(algorithm->algorithm), EVP_PKEY_PUBLIC_KEY);
}

Pkey open_private_key(const PrivateKeyInfo& info) {
  const ASN1_OBJECT* algorithm = nullptr;
  check(PKCS8_pkey_get0(&algorithm, nullptr, nullptr, nullptr, info.get()) == 1);
  key_type_of(algorithm);
  return Pkey(EVP_PKCS82PKEY(info.get()));
}

template <typename T>
T* parameters_of(const X509_ALGOR* algorithm, int expected, const ASN1_ITEM* layout) {
  if (OBJ_obj2nid(algorithm->algorithm) != expected) {
    throw Error{"NotSupportedError", "Of encrypted PKCS #8, only PBES2 with PBKDF2 is offered"};
  }
  return static_cast<T*>(check(ASN1_TYPE_unpack_sequence(layout, algorithm->parameter)));
}

PrivateKeyInfo decrypt_private_key(const Arguments& arguments, ByteView der) {
  const Owned<X509_SIG, X509_SIG_free> sealed(parse(d2i_X509_SIG, der));
  const ByteView passphrase = passphrase_in(arguments, 2);
  const X509_ALGOR* algorithm = nullptr;
  X509_SIG_get0(sealed.get(), &algorithm, nullptr);
  const Owned<PBE2PARAM, PBE2PARAM_free> scheme(
      parameters_of<PBE2PARAM>(algorithm, NID_pbes2, ASN1_ITEM_rptr(PBE2PARAM)));
  const Owned<PBKDF2PARAM, PBKDF2PARAM_free> kdf(
      parameters_of<PBKDF2PARAM>(scheme->keyfunc, NID_id_pbkdf2, ASN1_ITEM_rptr(PBKDF2PARAM)));
  const int64_t iterations = ASN1_INTEGER_get(kdf->iter);
  if (iterations < 1 || iterations > kMaxPassphraseIterations) {
    throw Error{"NotSupportedError", "An encrypted key is limited to 2,000,000 iterations"};
  }
  check_cipher(OBJ_obj2nid(scheme->encryption->algorithm));
  PrivateKeyInfo info(PKCS8_decrypt(sealed.get(), passphrase.data(), static_cast<int>(passphrase.size())));
  if (!info) throw Error{"OperationError", "bad decrypt"};
  return info;
}

// (the label that PEM gives the structure, DER, passphrase?) -> key
Value read_key(const Arguments& arguments) {
  const std::string label = arguments.utf8(0);
  const ByteView der = bytes_up_to(arguments, 1, kMaxDerBytes);
  Pkey key;
  if (label == "PUBLIC KEY") {
    key = open_public_key(der);
  } else if (label == "RSA PUBLIC KEY") {
    key = decode_key(der, "type-specific", "RSA", EVP_PKEY_PUBLIC_KEY);
  } else if (label == "CERTIFICATE") {
    // In what is signed, it follows the signature's algorithm, the issuer, the validity and the subject (RFC 5280).
    key = open_public_key(inner_sequence(inner_sequence(der, 0), 4));
  } else if (label == "PRIVATE KEY") {
    key = open_private_key(PrivateKeyInfo(parse(d2i_PKCS8_PRIV_KEY_INFO, der)));
  } else if (label == "ENCRYPTED PRIVATE KEY") {
    key = open_private_key(decrypt_private_key(arguments, der));
  } else if (label == "RSA PRIVATE KEY" || label == "EC PRIVATE KEY") {
    key = decode_key(der, "type-specific", label.starts_with("RSA") ? "RSA" : "EC", EVP_PKEY_KEYPAIR);
  }
  return std::make_unique<Key>(std::move(key), label.ends_with("PRIVATE KEY"));
}

// Undoes the encryption that PEM's own headers describe, if any.
Bytes open_pem_block(const Arguments& arguments, char* headers, unsigned char* data, long size) {
  EVP_CIPHER_INFO encryption{};
  check(PEM_get_EVP_CIPHER_INFO(headers, &encryption) == 1);
  if (encryption.cipher != nullptr) {
    check_cipher(EVP_CIPHER_get_nid(encryption.cipher));
    ByteView passphrase = passphrase_in(arguments, 1);
    const auto supply = [](char* buffer, int capacity, int /*writing*/, void* source) {
      return static_cast<int>(static_cast<ByteView*>(source)->copy(buffer, capacity));
    };
    check(PEM_do_header(&encryption, data, &size, supply, &passphrase) == 1);
  }
  return {reinterpret_cast<const char*>(data), static_cast<size_t>(size)};
}

// (PEM, passphrase?) -> [label, DER, label, DER, ...]
Value read_pem(const Arguments& arguments) {
  const ByteView pem = bytes_up_to(arguments, 0, kMaxPemBytes);
  const Owned<BIO, BIO_free> input(must(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))));
  List blocks;
  for (;;) {
    char* label = nullptr;
    char* headers = nullptr;
    unsigned char* data = nullptr;
    long size = 0;
    if (PEM_read_bio(input.get(), &label, &headers, &data, &size) != 1) return blocks;
    const std::array owned{Memory<void>(label), Memory<void>(headers), Memory<void>(data)};
    blocks.emplace_back(Latin1{label});
    blocks.emplace_back(Buffer{open_pem_block(arguments, headers, data, size)});
  }
}

// (key, whether its private part, structure, "PEM" or "DER", cipher?, passphrase?)
Value write_key(const Arguments& arguments) {
  constexpr std::array kStructures{"SubjectPublicKeyInfo", "PrivateKeyInfo", "type-specific"};
  constexpr std::array kFormats{"PEM", "DER"};
  const auto& key = arguments.resource<Key>(0);
  const bool is_private = arguments.boolean(1);
  const char* format = one_of(arguments, 3, kFormats);
  const char* structure = one_of(arguments, 2, kStructures);
  const Owned<OSSL_ENCODER_CTX, OSSL_ENCODER_CTX_free> encoder(must(
      OSSL_ENCODER_CTX_new_for_pkey(is_private ? key.get_private() : key.get(),
                                    is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY, format, structure, nullptr)));
  if (arguments.has(4)) {
    const ByteView passphrase = passphrase_in(arguments, 5);
    check(OSSL_ENCODER_CTX_set_cipher(encoder.get(), one_of(arguments, 4, kCiphers), nullptr) == 1);
    check(OSSL_ENCODER_CTX_set_passphrase(encoder.get(), unsigned_data(passphrase), passphrase.size()) == 1);
  }
  unsigned char* data = nullptr;
  size_t size = 0;
  check(OSSL_ENCODER_to_data(encoder.get(), &data, &size) == 1);
  const Memory<void> owned(data);
  return Buffer{Bytes(reinterpret_cast<const char*>(data), size)};
}

}  // namespace

std::span<const Op> key_format_ops() {
  static constexpr std::array kOps{
      Op{"readKey", leaving_no_errors<read_key>},
      Op{"readPem", leaving_no_errors<read_pem>},
      Op{"writeKey", leaving_no_errors<write_key>, true},
  };
  return kOps;
}

}  // namespace tfaas::ops
