# Each folder is compiled as one unit, which is four times as quick as a unit for each file: most of the time
# goes into library headers. So names that are private to a file must still differ within its folder.
# CMake's own unity builds write absolute paths, which would keep clones from sharing ccache's objects.
set(TFAAS_UNITS ${CMAKE_BINARY_DIR}/units)
function(tfaas_add_units target suffix)
  set(folders "")
  foreach(source ${ARGN})
    file(RELATIVE_PATH path ${CMAKE_CURRENT_FUNCTION_LIST_DIR} ${source})
    cmake_path(GET path PARENT_PATH folder)
    list(APPEND folders ${folder})
    string(APPEND text_${folder} "#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder ${folders})
    file(CONFIGURE OUTPUT ${TFAAS_UNITS}/${folder}${suffix}.cc CONTENT "${text_${folder}}")
    target_sources(${target} PRIVATE ${TFAAS_UNITS}/${folder}${suffix}.cc)
  endforeach()
endfunction()
