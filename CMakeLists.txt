# Run by `npm run build`, which supplies the locked toolchain and the folders below.
cmake_minimum_required(VERSION 3.28)
project(tfaas C CXX)

set(TFAAS_LLHTTP_DIR "" CACHE PATH "llhttp's include/ and src/")
set(TFAAS_HIREDIS_DIR "" CACHE PATH "hiredis's source")
set(TFAAS_ADA_DIR "" CACHE PATH "ada's headers")
set(TFAAS_BROTLI_DIR "" CACHE PATH "Brotli's include/")
set(TFAAS_JSON_DIR "" CACHE PATH "The include/ of nlohmann/json")
set(TFAAS_MBEDTLS_DIR "" CACHE PATH "The prefix of Mbed TLS")
set(TFAAS_QUICKJS_DIR ${CMAKE_SOURCE_DIR}/build/quickjs CACHE PATH "QuickJS's source, with our patch")
set(TFAAS_API_DIR "" CACHE PATH "The scripts built from enclave/api/")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

add_compile_options(-fstack-protector-strong -fstack-clash-protection -ffunction-sections)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror;-Wno-missing-field-initializers>")
# Bounds checks in the standard library stay on: both programs parse what strangers send.
add_compile_definitions(_FORTIFY_SOURCE=2 _GLIBCXX_ASSERTIONS)
add_link_options(-pie LINKER:--as-needed,--gc-sections,-z,relro,-z,now,-z,noexecstack)
include(portable.cmake)
include_directories(${CMAKE_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(GTest CONFIG REQUIRED)

# Tests sit beside the code that they test, and all go into this one program.
add_executable(tfaas-tests EXCLUDE_FROM_ALL)
target_link_libraries(tfaas-tests PRIVATE GTest::gtest_main)
target_compile_options(tfaas-tests PRIVATE -O1)

include(units.cmake)
# GCC takes an included file for a header, and so warns of its private types.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>")

# A library of the .cc files in the current folder and below, less each main.cc and the tests.
function(tfaas_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cc)
  list(FILTER sources EXCLUDE REGEX "(/main|_test)\\.cc$")
  add_library(${name} STATIC)
  tfaas_add_units(${name} "" ${sources})
  tfaas_add_units(tfaas-tests _test ${tests})
  target_link_libraries(tfaas-tests PRIVATE ${name})
endfunction()

add_subdirectory(proto)
add_subdirectory(boundary)
add_subdirectory(host)
add_subdirectory(enclave)
add_subdirectory(bench/native)
add_subdirectory(test/hostile-host)
add_subdirectory(test/dcap-driver)
add_subdirectory(test/store-driver)
