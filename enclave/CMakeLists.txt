find_package(OpenSSL 3 REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_package(utf8_range CONFIG REQUIRED)
# V8 alone is used from this library: no Node.js environment is ever made.
find_path(V8_INCLUDE_DIR v8.h PATH_SUFFIXES node REQUIRED)
file(GLOB LIBNODE ${V8_INCLUDE_DIR}/../../lib/libnode.so.*)
find_library(LIBNGHTTP2 nghttp2 REQUIRED)
find_path(ROOTS_DIR cacert.pem PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES ssl NO_DEFAULT_PATH REQUIRED)

add_library(llhttp STATIC ${TFAAS_LLHTTP_DIR}/src/api.c ${TFAAS_LLHTTP_DIR}/src/http.c ${TFAAS_LLHTTP_DIR}/src/llhttp.c)
target_include_directories(llhttp SYSTEM PUBLIC ${TFAAS_LLHTTP_DIR}/include)

# Two programs are made of this folder. All that is neither the V8 one's nor the lean one's is compiled once, for both.
set(v8_only "api/|crypto/openssl/|dcap/openssl/|domains/(cred|domain_keys|pem)|egress/|engine/|envelope/|http/(http|routing)")
string(APPEND v8_only "|https/|jwt/|ops/|registry/registry_domains")
# Shared too, but in a unit of their own, so that an enclave on Intel's SDK links none of them.
set(for_process "platform/(emulated_|gramine_|launch|seccomp)")
set(lean_only "crypto/mbedtls/|dcap/mbedtls/|lean/")

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
# These two folders have their own rules.
list(FILTER files EXCLUDE REGEX "^(main.cc|quickjs/|sgx-sdk/)")
foreach(file ${files})
  if(file MATCHES "^(${lean_only})")
    set(part lean)
  elseif(file MATCHES "^(${v8_only})")
    set(part v8)
  elseif(file MATCHES "^${for_process}")
    set(part process)
  else()
    set(part core)
  endif()
  if(file MATCHES "_test.cc$")
    string(APPEND part _tests)
  endif()
  list(APPEND ${part} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()

add_library(enclave-core OBJECT)
tfaas_add_units(enclave-core "" ${core})
tfaas_add_units(enclave-core .process ${process})
target_link_libraries(enclave-core PUBLIC boundary enclave-messages protobuf::libupb utf8_range::utf8_validity)
add_library(enclave-main OBJECT main.cc)
target_link_libraries(enclave-main PRIVATE enclave-core)

# Each of these two archives has the core's objects too, as the core and it call each other.
add_library(enclave STATIC)
tfaas_add_units(enclave .v8 ${v8})
target_link_libraries(enclave PUBLIC enclave-core llhttp OpenSSL::SSL absl::strings ${LIBNGHTTP2} ${LIBNODE})
tfaas_add_units(tfaas-tests _test ${core_tests} ${process_tests} ${v8_tests})
target_link_libraries(tfaas-tests PRIVATE enclave)

add_library(enclave-lean STATIC)
tfaas_add_units(enclave-lean .lean ${lean})
target_include_directories(enclave-lean SYSTEM PUBLIC ${TFAAS_MBEDTLS_DIR}/include)
set(mbedtls mbedtls mbedx509 tfpsacrypto)
list(TRANSFORM mbedtls REPLACE ".+" "${TFAAS_MBEDTLS_DIR}/lib/lib\\0.a")
target_link_libraries(enclave-lean PUBLIC enclave-core ${mbedtls})

# The tests of enclave/crypto/ run on both libraries.
add_executable(tfaas-lean-tests EXCLUDE_FROM_ALL)
list(FILTER core_tests INCLUDE REGEX "/enclave/crypto/[a-z_]+.cc$")
tfaas_add_units(tfaas-lean-tests _test.lean ${core_tests} ${lean_tests})
target_link_libraries(tfaas-lean-tests PRIVATE enclave-lean GTest::gtest)
target_compile_options(tfaas-lean-tests PRIVATE -O1)

function(compile_folder_with folder)
  set(unit ${TFAAS_UNITS}/enclave/${folder})
  set_property(SOURCE ${unit}.cc ${unit}.v8.cc ${unit}.lean.cc PROPERTY COMPILE_OPTIONS ${ARGN})
endfunction()

compile_folder_with(accounting -isystem${TFAAS_JSON_DIR})
compile_folder_with(api --embed-dir=${TFAAS_API_DIR})
compile_folder_with(crypto/mbedtls -DMBEDTLS_DECLARE_PRIVATE_IDENTIFIERS)
compile_folder_with(dcap --embed-dir=proto)
compile_folder_with(jwt --embed-dir=proto)
compile_folder_with(egress --embed-dir=${ROOTS_DIR})
# No other folder can include V8's headers. V8 is built without RTTI, so its subclasses must be too.
compile_folder_with(engine -isystem${V8_INCLUDE_DIR} -fno-rtti)
set_property(SOURCE ${TFAAS_UNITS}/enclave/engine_test.cc TARGET_DIRECTORY tfaas-tests
  PROPERTY COMPILE_OPTIONS -isystem${V8_INCLUDE_DIR} -fno-rtti)
# ada is inside libnode. It and Brotli are in the toolchain without their headers.
compile_folder_with(ops -isystem${TFAAS_ADA_DIR})
# Guessing which codec a call is for makes GCC warn of accesses that never happen.
compile_folder_with(ops/compression -isystem${TFAAS_BROTLI_DIR} -DZLIB_CONST -fno-devirtualize-speculatively)
foreach(name z brotlienc brotlidec)
  find_library(LIB_${name} ${name} REQUIRED)
  target_link_libraries(enclave PUBLIC ${LIB_${name}})
endforeach()

add_executable(tfaas-enclave)
target_link_libraries(tfaas-enclave PRIVATE enclave-main enclave)

add_subdirectory(quickjs)
add_executable(tfaas-lean-enclave)
target_link_libraries(tfaas-lean-enclave PRIVATE enclave-main lean-engine enclave-lean)

# What sgx-sdk/ links again, to Intel's runtime in place of glibc.
set(archives quickjs enclave-lean boundary enclave-messages boundary-messages protobuf::libupb)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/lean-enclave.cmake CONTENT "set(lean_engine \"$<TARGET_OBJECTS:lean-engine>\")
set(lean_archives \"${archives};${mbedtls}\")
set(lean_includes \"${TFAAS_MBEDTLS_DIR}/include\")
")
