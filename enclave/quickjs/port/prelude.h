// Comes before each of QuickJS's source files.
#pragma once

// First, so that the macros below reach none of the C library.
#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "enclave/quickjs/port/hooks.h"

// QuickJS asks whether to stop between bytecodes, but not inside most of its built-ins, and one `reverse`, `indexOf`
// or `normalize` can take years. No list of such places would stay complete, so every loop in it asks, and so does
// every pass over memory. That costs one comparison each.
static inline __attribute__((always_inline)) int tfaas_check(void) {
  if (__builtin_expect(__atomic_load_n(&tfaas_is_wanted, __ATOMIC_RELAXED), 0)) tfaas_attend();
  return 1;
}

// clang-format off
#define for(...) for (__VA_ARGS__) if (!tfaas_check()) {} else
#define while(...) while ((__VA_ARGS__) && tfaas_check())
// clang-format on
#define TFAAS_CHECKED(size) (__builtin_constant_p(size) || tfaas_check(), (size))
#define memchr(bytes, byte, size) memchr(bytes, byte, TFAAS_CHECKED(size))
#define memcmp(left, right, size) memcmp(left, right, TFAAS_CHECKED(size))
#define memcpy(to, from, size) memcpy(to, from, TFAAS_CHECKED(size))
#define memmove(to, from, size) memmove(to, from, TFAAS_CHECKED(size))
#define memset(to, byte, size) memset(to, byte, TFAAS_CHECKED(size))
