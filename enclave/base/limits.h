// The bounds on what callers and providers send. docs/functions.md states them for users.
#pragma once

#include <cstddef>

namespace tfaas {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr size_t kMaxHeaderBytes = 64 * kKiB;
inline constexpr size_t kMaxValueBytes = 32 * kMiB;  // One input or output.
inline constexpr size_t kMaxBundleBytes = 32 * kMiB;
// A smaller bundle compiles sooner than its code cache is read.
inline constexpr size_t kLeastCachedBundleBytes = 8 * kKiB;
inline constexpr size_t kMaxCodeCacheBytes = 8 * kMiB;
inline constexpr size_t kMaxManifestBytes = 256 * kKiB;
inline constexpr size_t kMaxDeployBytes = 128 * kMiB;
inline constexpr size_t kMaxSecretBytes = 64 * kKiB;
inline constexpr size_t kMaxSecretsPerChange = 1000;
inline constexpr size_t kMaxSecretsChangeBytes = 4 * kMiB;
inline constexpr int kMaxSecretsPerFunction = 128;
inline constexpr int kMaxCrons = 16;
inline constexpr size_t kMaxCronBytes = 128;
inline constexpr int kMaxVersions = 10;           // Of each function, with the current one.
inline constexpr size_t kMaxWaitingCalls = 1024;  // For each function.
inline constexpr size_t kMaxCallDepth = 16;       // Of calls that functions make, one within another.
// For each instance, with its calls of other functions. enclave/api/serve/outgoing.ts queues the rest.
inline constexpr size_t kMaxOpenFetches = 256;
// How far a stream may run ahead of its reader.
inline constexpr size_t kStreamWindowBytes = 256 * kKiB;

}  // namespace tfaas
