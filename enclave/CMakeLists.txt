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

tfaas_library(enclave)
target_link_libraries(enclave PUBLIC boundary enclave-messages llhttp OpenSSL::SSL utf8_range::utf8_validity
  ${LIBNGHTTP2} ${LIBNODE})

function(compile_folder_with folder)
  set_property(SOURCE ${TFAAS_UNITS}/enclave/${folder}.cc PROPERTY COMPILE_OPTIONS ${ARGN})
endfunction()

compile_folder_with(api --embed-dir=${TFAAS_API_DIR})
compile_folder_with(dcap --embed-dir=proto)
compile_folder_with(jwt --embed-dir=proto)
target_link_libraries(enclave PUBLIC absl::strings absl::time protobuf::libupb)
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
