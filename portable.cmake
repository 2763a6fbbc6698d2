# Links programs to look for their libraries in ../lib, both in the build folder and in the package.
#
# conda's GCC would write the toolchain's own path there. Replacing that afterwards is not enough: its length has by
# then moved all that follows it in the file, and so changed the measurement.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=specs
  OUTPUT_VARIABLE specs_file OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(READ ${specs_file} specs)
set(libraries ${CMAKE_PREFIX_PATH}/lib)
string(REPLACE "-rpath ${libraries}" "-rpath-link ${libraries} -rpath $ORIGIN/../lib" specs "${specs}")
file(WRITE ${CMAKE_BINARY_DIR}/portable.specs "${specs}")
file(CREATE_LINK ${libraries} ${CMAKE_BINARY_DIR}/lib SYMBOLIC)
set(CMAKE_SKIP_RPATH ON)
# This asks for RPATH, which unlike RUNPATH outranks LD_LIBRARY_PATH.
add_link_options(-specs=portable.specs LINKER:--disable-new-dtags)
