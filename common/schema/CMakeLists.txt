cw_library(cw_schema
  SOURCES check.c codec.c edit.c value.c
  USES cw_core PkgConfig::expat PkgConfig::sodium)
