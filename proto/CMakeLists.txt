find_package(protobuf CONFIG REQUIRED)

function(tfaas_messages name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/tfaas/)
  add_library(${name} STATIC ${ARGN})
  protobuf_generate(TARGET ${name} IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name} PRIVATE -w)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf-lite)
endfunction()

# Two libraries, so that the host cannot even name the messages that hold keys or plaintext.
tfaas_messages(boundary-messages boundary.proto)
tfaas_messages(enclave-messages access.proto json.proto attestation.proto channel.proto logs.proto manifest.proto stored.proto tcb.proto
  replay.proto secrets.proto state.proto usage.proto versions.proto)
tfaas_messages(host-messages host.proto)

# For enclave/dcap/, which reads JSON by this schema.
add_custom_command(OUTPUT tcb.descriptors DEPENDS tfaas/tcb.proto
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --descriptor_set_out=tcb.descriptors tfaas/tcb.proto)
# For enclave/jwt/, which reads any JSON.
add_custom_command(OUTPUT struct.descriptors
  COMMAND protobuf::protoc --descriptor_set_out=struct.descriptors google/protobuf/struct.proto)
target_sources(enclave-messages PRIVATE struct.descriptors tcb.descriptors)
