cw_library(cw_output
  SOURCES c_header.c c_types.c definitions_json.c event_text.c json.c json_log.c typescript.c
  USES cw_client cw_core PkgConfig::jansson)
