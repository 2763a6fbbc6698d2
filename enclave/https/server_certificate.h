// What the realm's authority gives a server. authority.cc has both.
#pragma once

#include <openssl/ssl.h>

#include "enclave/crypto/openssl/certificate.h"
#include "enclave/platform/clock.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

crypto::Certificate issue_server_certificate(const proto::RealmSecrets& realm, const crypto::SigningKey& key, Time now);
// Has a server send, after its own, the certificates that lead to earlier epochs' authorities.
void add_authority_links(SSL_CTX* server, const proto::RealmSecrets& realm);

}  // namespace tfaas
