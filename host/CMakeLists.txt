find_library(LIBUV uv REQUIRED)
find_library(LIBSQLITE sqlite3 REQUIRED)
find_package(OpenSSL REQUIRED)

set(hiredis_files alloc.c async.c hiredis.c net.c read.c sds.c ssl.c)
list(TRANSFORM hiredis_files PREPEND ${TFAAS_HIREDIS_DIR}/)
add_library(hiredis STATIC ${hiredis_files})
target_include_directories(hiredis SYSTEM PUBLIC ${TFAAS_HIREDIS_DIR})
target_compile_options(hiredis PRIVATE -ffile-prefix-map=${TFAAS_HIREDIS_DIR}=hiredis)
target_link_libraries(hiredis PUBLIC OpenSSL::SSL)

tfaas_library(host)
target_link_libraries(host PUBLIC boundary host-messages llhttp ${LIBUV} ${LIBSQLITE} PRIVATE hiredis)

add_executable(tfaas-host main.cc)
target_link_libraries(tfaas-host PRIVATE host)
