# A project of its own, as it is built by Clang, and twice: with ASan, UBSan and coverage for libFuzzer, and with TSan.
# Neither has V8, or the engine's malloc. `npm test` and `npm run fuzz` run it.
cmake_minimum_required(VERSION 3.28)
project(tfaas-fuzz C CXX)

set(TFAAS_LLHTTP_DIR "" CACHE PATH "llhttp's include/ and src/")
set(TFAAS_JSON_DIR "" CACHE PATH "The include/ of nlohmann/json")
cmake_path(GET CMAKE_SOURCE_DIR PARENT_PATH TFAAS_ROOT)
include(${TFAAS_ROOT}/units.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
# Warnings are the main build's business. Each function has a section, so that what no target uses need not link.
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -ffunction-sections -w)
add_compile_definitions(NDEBUG _GLIBCXX_ASSERTIONS)
add_link_options(LINKER:--gc-sections)
include_directories(${TFAAS_ROOT} ${CMAKE_BINARY_DIR} ${TFAAS_LLHTTP_DIR}/include ${TFAAS_JSON_DIR})

find_package(GTest CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_library(LIBNGHTTP2 nghttp2 REQUIRED)
link_libraries(protobuf::libprotobuf-lite utf8_range::utf8_validity OpenSSL::SSL)

# Protobuf's headers change with the sanitizer, so each program compiles the messages again, as one unit.
set(names access attestation boundary channel logs manifest replay secrets state stored usage versions)
list(TRANSFORM names REPLACE ".+" "tfaas/\\0.pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM names REPLACE ".+" "${TFAAS_ROOT}/proto/tfaas/\\0.proto" OUTPUT_VARIABLE protos)
add_custom_command(OUTPUT ${messages} DEPENDS ${protos}
  COMMAND protobuf::protoc -I${TFAAS_ROOT}/proto --cpp_out=${CMAKE_BINARY_DIR} ${protos})
add_custom_target(messages DEPENDS ${messages})
list(TRANSFORM messages REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
string(JOIN "" includes ${includes})
file(CONFIGURE OUTPUT messages.cc CONTENT "${includes}")

# A program of the files that match these patterns, less the tests that they do not name.
function(tfaas_sanitized name flags)
  set(sources "")
  foreach(pattern ${ARGN})
    file(GLOB found CONFIGURE_DEPENDS ${TFAAS_ROOT}/${pattern})
    if(NOT pattern MATCHES "_test")
      list(FILTER found EXCLUDE REGEX "_test\\.cc$")
    endif()
    list(APPEND sources ${found})
  endforeach()
  add_executable(${name} ${CMAKE_BINARY_DIR}/messages.cc)
  add_dependencies(${name} messages)
  tfaas_add_units(${name} .${name} ${sources})
  target_compile_options(${name} PRIVATE ${flags})
  target_link_options(${name} PRIVATE ${flags})
endfunction()

set(for_calls bill canonical_json digester receipt)
list(TRANSFORM for_calls REPLACE ".+" "enclave/accounting/\\0.cc")

tfaas_sanitized(tfaas-fuzz "-fsanitize=address,undefined,fuzzer;-fno-sanitize=vptr,function;-fno-sanitize-recover=all"
  fuzz/targets/*.cc fuzz/harness/*.cc boundary/link.cc boundary/ring.cc
  enclave/base/*.cc enclave/channel/*.cc enclave/crypto/*.cc enclave/crypto/openssl/*.cc enclave/http/*.cc
  enclave/https/authority.cc enclave/identity/*.cc
  enclave/domains/*.cc enclave/logs/*.cc enclave/registry/*.cc enclave/scheduler/*.cc enclave/storage/*.cc
  enclave/state/*.cc
  ${for_calls} enclave/accounting/notary.cc enclave/accounting/receipt_shelf.cc enclave/envelope/*.cc enclave/replay/*.cc
  enclave/dcap/chains.cc enclave/dcap/pck.cc enclave/dcap/periods.cc enclave/dcap/quote.cc enclave/dcap/openssl/*.cc
  enclave/egress/destination.cc enclave/egress/http1_client.cc enclave/platform/crash_note.cc)
target_sources(tfaas-fuzz PRIVATE
  ${TFAAS_LLHTTP_DIR}/src/api.c ${TFAAS_LLHTTP_DIR}/src/http.c ${TFAAS_LLHTTP_DIR}/src/llhttp.c)
target_link_libraries(tfaas-fuzz PRIVATE ${LIBNGHTTP2})

tfaas_sanitized(tfaas-races -fsanitize=thread
  fuzz/races/*_test.cc boundary/link.cc boundary/ring.cc boundary/link_test.cc
  ${for_calls} enclave/base/*.cc enclave/crypto/constructions.cc enclave/crypto/openssl/gcm.cc
  enclave/crypto/openssl/s[hy]*.cc enclave/http/message.cc enclave/scheduler/*.cc
  enclave/platform/clock.cc enclave/platform/crash_note.cc)
target_link_libraries(tfaas-races PRIVATE GTest::gtest_main)

# The sanitizers look for this name on the PATH, to put source lines in their reports.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${CMAKE_ADDR2LINE} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/addr2line SYMBOLIC)
