if(NOT TARGET PkgConfig::python)
  return()
endif()

cw_library(cw_script
  SOURCES
    host.c share.c threads.c watchdog.c report.c output.c handler.c helper.c tasks.c
    core.c vector.c vector_math.c
    conversion.c from_python.c scalar_from_python.c to_python.c user_type.c
    mirror.c mirror_edit.c tracked_list.c tracked_dict.c heapq.c
    loader.c reload.c settings_loader.c
  USES cw_core cw_schema PkgConfig::python PkgConfig::uv)
target_compile_definitions(cw_script PRIVATE CW_PYTHON_EXECUTABLE="${CELLWRIGHT_PYTHON}")
add_dependencies(cw_script cw_python)
target_compile_definitions(cw_script
  INTERFACE CW_SHARE_FOLDER="${PROJECT_BINARY_DIR}/share/cellwright")
