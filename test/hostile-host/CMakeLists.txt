# For test/hostile-host.test.ts. Neither is shipped.
add_executable(tfaas-hostile-host EXCLUDE_FROM_ALL)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/clock_shim.cc)
tfaas_add_units(tfaas-hostile-host "" ${sources})
target_compile_options(tfaas-hostile-host PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(tfaas-hostile-host PRIVATE boundary)

add_library(tfaas-clock-shim MODULE EXCLUDE_FROM_ALL clock_shim.cc)
set_target_properties(tfaas-clock-shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} PREFIX "")
# A library cannot be linked with the -pie that programs are.
set_target_properties(tfaas-clock-shim PROPERTIES LINK_OPTIONS LINKER:--as-needed)
target_link_libraries(tfaas-clock-shim PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tfaas-hostile-host tfaas-clock-shim)
