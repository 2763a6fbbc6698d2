#pragma once

namespace tfaas {

// Confines every thread of this process, for good, to memory, threads, clocks, randomness and the descriptors that
// it already has. Throws if the kernel cannot.
void install_seccomp_filter();

}  // namespace tfaas
