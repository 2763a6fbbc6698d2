find_library(LIBUV uv REQUIRED)
find_library(LIBSQLITE sqlite3 REQUIRED)

tfaas_library(host)
target_link_libraries(host PUBLIC boundary host-messages llhttp ${LIBUV} ${LIBSQLITE})

add_executable(tfaas-host main.cc)
target_link_libraries(tfaas-host PRIVATE host)
