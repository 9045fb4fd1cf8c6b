cw_library(cw_output SOURCES event_text.c json.c json_log.c USES cw_client cw_core)
