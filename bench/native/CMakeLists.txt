# For bench/scenarios/metering.ts. It is not shipped.
add_executable(tfaas-meter-bench EXCLUDE_FROM_ALL meter_bench.cc)
target_link_libraries(tfaas-meter-bench PRIVATE enclave)
