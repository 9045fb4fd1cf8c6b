cw_library(cw_persist
  SOURCES keeper.c place.c references.c transaction.c writing.c
  USES cw_store cw_witness)
