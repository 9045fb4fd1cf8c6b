cw_library(cw_persist_script
  SOURCES catching_up.c entity_methods.c request_methods.c storage.c undo_methods.c watching.c
  USES cw_persist cw_script)
