// A futex, as the kernel cannot read a word of the enclave's.
#pragma once

#include <atomic>
#include <cstdint>

namespace tfaas::sgx_sdk {

using Word = std::atomic<uint32_t>;

// It may return at any time.
void wait_while(const Word& word, uint32_t value, int64_t until_ns = INT64_MAX);
void wake(const Word& word, uint32_t count);

// A word of zero is a mutex that is free.
void lock(Word& mutex);
void unlock(Word& mutex);

}  // namespace tfaas::sgx_sdk
