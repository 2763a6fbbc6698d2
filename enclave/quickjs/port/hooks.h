// What QuickJS, as we build it, calls in the enclave. Both C and C++ read this file.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

#ifdef __cplusplus
extern "C" {
#endif

struct JSContext;

// Once this is set, QuickJS calls tfaas_attend() at the next turn of any loop. See brake.h.
extern __thread int tfaas_is_wanted __attribute__((tls_model("initial-exec")));
void tfaas_attend(void) __attribute__((cold));

// All that a function's `Date` knows.
int64_t tfaas_now_ms(struct JSContext* context);
// For a global that is not defined. Nonzero if it has thrown an error that says more than that.
int tfaas_explain_absence(struct JSContext* context, uint32_t name_atom);

#ifdef __cplusplus
}
#endif
