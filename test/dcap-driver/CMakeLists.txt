# For test/support/verifiers.ts. It is not shipped.
add_executable(tfaas-dcap-driver EXCLUDE_FROM_ALL main.cc)
target_link_libraries(tfaas-dcap-driver PRIVATE enclave)
add_executable(tfaas-lean-dcap-driver EXCLUDE_FROM_ALL main.cc)
target_link_libraries(tfaas-lean-dcap-driver PRIVATE enclave-lean)
