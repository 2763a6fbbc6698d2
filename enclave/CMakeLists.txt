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

# What both enclaves have, and then what the V8 one adds.
file(GLOB_RECURSE core CONFIGURE_DEPENDS *.cc)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cc)
file(GLOB_RECURSE v8_only CONFIGURE_DEPENDS api/*.cc engine/*.cc ops/*.cc)
file(GLOB_RECURSE lean_only CONFIGURE_DEPENDS quickjs/*.cc)
list(REMOVE_ITEM core ${tests} ${v8_only} ${lean_only} ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
list(REMOVE_ITEM v8_only ${tests})
add_library(enclave-core STATIC)
tfaas_add_units(enclave-core "" ${core})
target_link_libraries(enclave-core PUBLIC boundary enclave-messages llhttp OpenSSL::SSL utf8_range::utf8_validity
  ${LIBNGHTTP2})
add_library(enclave STATIC)
tfaas_add_units(enclave "" ${v8_only})
target_link_libraries(enclave PUBLIC enclave-core ${LIBNODE})
tfaas_add_units(tfaas-tests _test ${tests})
target_link_libraries(tfaas-tests PRIVATE enclave)

function(compile_folder_with folder)
  set_property(SOURCE ${TFAAS_UNITS}/enclave/${folder}.cc PROPERTY COMPILE_OPTIONS ${ARGN})
endfunction()

compile_folder_with(accounting -isystem${TFAAS_JSON_DIR})
compile_folder_with(api --embed-dir=${TFAAS_API_DIR})
compile_folder_with(dcap --embed-dir=proto)
compile_folder_with(jwt --embed-dir=proto)
target_link_libraries(enclave-core PUBLIC absl::strings absl::time protobuf::libupb)
compile_folder_with(egress --embed-dir=${ROOTS_DIR})
# No other folder can include V8's headers. V8 is built without RTTI, so its subclasses must be too.
compile_folder_with(engine -isystem${V8_INCLUDE_DIR} -fno-rtti)
# ada is inside libnode. It and Brotli are in the toolchain without their headers.
compile_folder_with(ops -isystem${TFAAS_ADA_DIR})
# Guessing which codec a call is for makes GCC warn of accesses that never happen.
compile_folder_with(ops/compression -isystem${TFAAS_BROTLI_DIR} -DZLIB_CONST -fno-devirtualize-speculatively)
foreach(name z brotlienc brotlidec)
  find_library(LIB_${name} ${name} REQUIRED)
  target_link_libraries(enclave PUBLIC ${LIB_${name}})
endforeach()

add_executable(tfaas-enclave main.cc)
target_link_libraries(tfaas-enclave PRIVATE enclave)

add_subdirectory(quickjs)
add_executable(tfaas-lean-enclave main.cc)
target_link_libraries(tfaas-lean-enclave PRIVATE lean-engine enclave-core)
