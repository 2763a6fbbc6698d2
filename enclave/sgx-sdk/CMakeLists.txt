# The lean enclave on Intel's SGX SDK, and its loader. `npm run build` runs this if SGX_SDK is set.
#
# It compiles nothing of the core or the engine again: it links the main build's archives to the SDK's trusted runtime
# and C library, in place of glibc. Whatever they need that neither has is in this folder, or fails to link.
cmake_minimum_required(VERSION 3.28)
project(tfaas-sgx-sdk C CXX)

set(SGX_SDK "" CACHE PATH "Where the SDK is installed")
set(SGX_MODE "" CACHE STRING "SIM or HW")
set(TFAAS_NATIVE_DIR "" CACHE PATH "The main build")
set(TFAAS_PROTOBUF_DIR "" CACHE PATH "The sources of protobuf and Abseil")
cmake_path(SET TFAAS_ROOT NORMALIZE ${CMAKE_SOURCE_DIR}/../..)

set(THREADS 16)
math(EXPR HEAP_BYTES "512 << 20")
math(EXPR STACK_BYTES "2 << 20")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_compile_options(-fstack-protector-strong -fstack-clash-protection -ffunction-sections -fdata-sections)
# See enclave/quickjs/CMakeLists.txt.
add_compile_options(-mno-tls-direct-seg-refs)
add_compile_definitions(_GLIBCXX_ASSERTIONS TFAAS_THREADS=${THREADS} TFAAS_HEAP_BYTES=${HEAP_BYTES})
include_directories(${TFAAS_ROOT})
include_directories(SYSTEM ${CMAKE_BINARY_DIR} ${SGX_SDK}/include ${CMAKE_PREFIX_PATH}/include ${TFAAS_NATIVE_DIR}/proto)
# It sets `lean_engine`, `lean_archives` and `lean_includes`.
include(${TFAAS_NATIVE_DIR}/lean-enclave.cmake)
include_directories(SYSTEM ${lean_includes})
include(${TFAAS_ROOT}/portable.cmake)
set(warnings -Wall -Wextra -Werror -Wno-missing-field-initializers)

if(SGX_MODE STREQUAL SIM)
  set(name tfaas-lean-simulation)
  set(mode simulation)
  set(suffix _sim)
else()
  set(name tfaas-lean-sgx)
  set(mode hardware)
endif()

add_custom_command(OUTPUT lean_t.c lean_t.h lean_u.c lean_u.h DEPENDS lean.edl
  COMMAND ${SGX_SDK}/bin/x64/sgx_edger8r ${CMAKE_SOURCE_DIR}/lean.edl)
set_property(SOURCE lean_t.c PROPERTY COMPILE_OPTIONS -nostdinc -fno-builtin -isystem${SGX_SDK}/include/tlibc)

# The toolchain has these only as shared libraries. They are built against its headers, and with no logging.
set(protobuf arena arenastring generated_enum_util generated_message_tctable_lite generated_message_util
  extension_set inlined_string_field io/coded_stream io/zero_copy_stream io/zero_copy_stream_impl_lite map message_lite
  micro_string parse_context port raw_ptr repeated_field repeated_ptr_field wire_format_lite)
set(abseil hash/internal/city hash/internal/hash strings/str_cat)
list(TRANSFORM protobuf REPLACE ".+" "${TFAAS_PROTOBUF_DIR}/protobuf/src/google/protobuf/\\0.cc")
list(TRANSFORM abseil REPLACE ".+" "${TFAAS_PROTOBUF_DIR}/abseil-cpp/absl/\\0.cc")
add_library(protobuf-lite STATIC ${protobuf} ${abseil} ${TFAAS_PROTOBUF_DIR}/protobuf/third_party/utf8_range/utf8_range.c)
target_compile_options(protobuf-lite PRIVATE -w -DSTRIP_LOG=1 -idirafter${TFAAS_PROTOBUF_DIR}/protobuf/src)

set(trusted entry.cc ${mode}.cc glibc.cc protobuf.cc system.cc threads.cc)
# Their locks are words inside the libraries' own types.
set_property(SOURCE ${trusted} PROPERTY COMPILE_OPTIONS ${warnings} -fno-strict-aliasing)
add_executable(enclave.so ${trusted} lean_t.c ${lean_engine} left_out.lds)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
set(inputs ${lean_engine} ${lean_archives} ${libstdcxx} $<TARGET_FILE:protobuf-lite>)
add_custom_command(OUTPUT left_out.lds DEPENDS left_out.cmake ${inputs} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DINPUTS=${inputs}" -P ${CMAKE_SOURCE_DIR}/left_out.cmake)
set_property(TARGET enclave.so PROPERTY LINK_DEPENDS ${CMAKE_BINARY_DIR}/left_out.lds)
set(sdk_libraries ${SGX_SDK}/lib64/libsgx_)
target_link_libraries(enclave.so PRIVATE
  -Wl,--whole-archive ${sdk_libraries}trts${suffix}.a -Wl,--no-whole-archive
  -Wl,--start-group ${lean_archives} protobuf-lite ${sdk_libraries}tservice${suffix}.a ${sdk_libraries}tstdc.a
  ${libstdcxx} -lgcc_eh -lgcc -Wl,--end-group ${CMAKE_BINARY_DIR}/left_out.lds)
# As the SDK's samples link, and with no path of the toolchain's.
target_link_options(enclave.so PRIVATE -nostdlib -static-pie
  LINKER:-Bsymbolic,--no-undefined,-e,enclave_entry,--export-dynamic,--defsym,__ImageBase=0,--gc-sections
  LINKER:-z,relro,-z,now,-z,noexecstack,--version-script=${CMAKE_SOURCE_DIR}/exports.lds,-Map=enclave.map
  LINKER:--wrap=mbedtls_aesni_has_support,--defsym,__sigsetjmp=_setjmp,--defsym,siglongjmp=_longjmp,-u,_setjmp)

# Nothing relies on who signed it, so each build makes a key. MRENCLAVE does not depend on it.
configure_file(config.xml.in config.xml)
add_custom_command(OUTPUT signer.pem COMMAND ${CMAKE_PREFIX_PATH}/bin/openssl genrsa -3 -out signer.pem 3072)
add_custom_command(OUTPUT ${name}.signed.so sigstruct DEPENDS enclave.so signer.pem ${CMAKE_BINARY_DIR}/config.xml
  COMMAND ${CMAKE_STRIP} -o stripped.so $<TARGET_FILE:enclave.so>
  COMMAND ${SGX_SDK}/bin/x64/sgx_sign sign -key signer.pem -config config.xml -enclave stripped.so
    -out ${name}.signed.so -cssfile sigstruct)
add_custom_target(signed DEPENDS ${name}.signed.so)

set(untrusted ${TFAAS_ROOT}/loader/main.cc ${TFAAS_ROOT}/loader/threads.cc ${TFAAS_ROOT}/loader/${mode}.cc)
set_property(SOURCE ${untrusted} PROPERTY COMPILE_OPTIONS ${warnings})
add_executable(${name} ${untrusted} lean_u.c)
find_package(protobuf CONFIG REQUIRED)
target_link_libraries(${name} PRIVATE -Wl,--start-group ${lean_archives} -Wl,--end-group protobuf::libprotobuf-lite
  -L${SGX_SDK}/lib64 sgx_urts${suffix} pthread dl)
# The SDK's library was linked against this machine's glibc, which may be newer than the toolchain's.
target_link_options(${name} PRIVATE -pie LINKER:--as-needed,--gc-sections,--allow-shlib-undefined
  "LINKER:-rpath,$ORIGIN/../lib")

# For test/sgx-sdk.test.ts. It is not shipped.
if(SGX_MODE STREQUAL SIM)
  add_executable(tfaas-hostile-loader ${TFAAS_ROOT}/test/hostile-loader/main.cc ${TFAAS_ROOT}/loader/threads.cc lean_u.c)
  target_link_libraries(tfaas-hostile-loader PRIVATE -L${SGX_SDK}/lib64 sgx_urts_sim pthread)
  target_link_options(tfaas-hostile-loader PRIVATE LINKER:--allow-shlib-undefined)
  add_dependencies(${name} tfaas-hostile-loader)
endif()
