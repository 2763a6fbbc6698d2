find_library(LIBUV uv REQUIRED)
find_library(LIBSQLITE sqlite3 REQUIRED)
find_package(OpenSSL REQUIRED)

set(hiredis_files alloc.c async.c hiredis.c net.c read.c sds.c)
list(TRANSFORM hiredis_files PREPEND ${TFAAS_HIREDIS_DIR}/)
add_library(hiredis STATIC ${hiredis_files})
target_include_directories(hiredis SYSTEM PUBLIC ${TFAAS_HIREDIS_DIR})
target_compile_options(hiredis PRIVATE -ffile-prefix-map=${TFAAS_HIREDIS_DIR}=hiredis)

add_library(tfaas-redis-tls MODULE redis/tls/main.cc ${TFAAS_HIREDIS_DIR}/ssl.c)
target_link_libraries(tfaas-redis-tls PRIVATE hiredis OpenSSL::SSL)
set_source_files_properties(${TFAAS_HIREDIS_DIR}/ssl.c PROPERTIES COMPILE_OPTIONS -ffile-prefix-map=${TFAAS_HIREDIS_DIR}=hiredis)
# Beside the programs, as all of lib/ is measured. A library cannot be linked with the -pie that they are.
get_directory_property(link_options LINK_OPTIONS)
list(REMOVE_ITEM link_options -pie)
set_target_properties(tfaas-redis-tls PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} PREFIX "" LINK_OPTIONS "${link_options}")

tfaas_library(host)
target_link_libraries(host PUBLIC boundary host-messages llhttp ${LIBUV} ${LIBSQLITE} PRIVATE hiredis ${CMAKE_DL_LIBS})
add_dependencies(host tfaas-redis-tls)

add_executable(tfaas-host main.cc)
target_link_libraries(tfaas-host PRIVATE host)
