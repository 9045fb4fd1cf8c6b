cw_library(cw_output SOURCES event_text.c json.c USES cw_client cw_core)
