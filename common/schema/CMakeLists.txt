cw_library(cw_schema
  SOURCES check.c codec.c compare.c edit.c keys.c schema.c value.c
    load/bots.c load/classnames.c load/defaults.c load/definition.c load/digest.c load/extends.c
    load/flatten.c load/layout.c
    load/literal.c load/loader.c load/members.c load/parts.c load/reserved.c load/types.c
    load/wire.c
  USES cw_core cw_source PkgConfig::sodium ${CMAKE_DL_LIBS})
add_dependencies(cw_schema cw_stock)

cw_library(cw_placement SOURCES placement/conversion.c placement/fate.c USES cw_schema cw_level)
