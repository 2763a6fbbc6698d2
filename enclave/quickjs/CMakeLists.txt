# The lean enclave's engine. No other folder can include QuickJS's headers.

# The SDK's simulation gives a thread its enclave's variables by changing the word at %fs:0, and not %fs itself.
add_compile_options(-mno-tls-direct-seg-refs)

set(quickjs_sources dtoa.c libregexp.c libunicode.c quickjs.c)
list(TRANSFORM quickjs_sources PREPEND ${TFAAS_QUICKJS_DIR}/)
add_library(quickjs STATIC ${quickjs_sources})
target_include_directories(quickjs SYSTEM INTERFACE ${TFAAS_QUICKJS_DIR})
# A sandbox is stopped by an exception, from anywhere, and -pg is for the check of the stack in brake.cc.
# Atomics would need the system's threads and clock.
target_compile_options(quickjs PRIVATE -std=gnu11 -O2 -w -fexceptions -pg -mfentry -funsigned-char -fwrapv
  "SHELL:-include enclave/quickjs/port/prelude.h")
target_compile_definitions(quickjs PRIVATE _GNU_SOURCE __STDC_NO_ATOMICS__=1)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(lean-engine OBJECT ../api/modules.cc ../ops/json.cc ../ops/op.cc ../ops/utf8.cc)
tfaas_add_units(lean-engine "" ${sources})
set_property(SOURCE ../api/modules.cc PROPERTY COMPILE_OPTIONS --embed-dir=${TFAAS_API_DIR}/lean)
target_link_libraries(lean-engine PRIVATE quickjs enclave-messages utf8_range::utf8_validity)
