# Neither is shipped. The first is for bench/scenarios/metering.ts, and the second for bench/load/https.ts.
add_executable(tfaas-meter-bench EXCLUDE_FROM_ALL meter_bench.cc)
target_link_libraries(tfaas-meter-bench PRIVATE enclave)

find_package(OpenSSL 3 REQUIRED)
add_executable(tfaas-load EXCLUDE_FROM_ALL load.cc)
target_link_libraries(tfaas-load PRIVATE llhttp OpenSSL::SSL)
