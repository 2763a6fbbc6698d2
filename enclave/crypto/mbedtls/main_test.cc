#include <gtest/gtest.h>

#include "enclave/crypto/symmetric.h"

int main(int argc, char** argv) {
  tfaas::crypto::start_library();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
