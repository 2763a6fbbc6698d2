# For test/support/store-driver.ts. It is not shipped.
add_executable(tfaas-store-driver EXCLUDE_FROM_ALL main.cc)
target_compile_options(tfaas-store-driver PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(tfaas-store-driver PRIVATE host)
