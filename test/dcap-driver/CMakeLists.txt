# For test/support/verifiers.ts. It is not shipped.
add_executable(tfaas-dcap-driver EXCLUDE_FROM_ALL main.cc)
target_link_libraries(tfaas-dcap-driver PRIVATE enclave)
