cw_library(cw_client_resource SOURCES asset.c resources.c USES cw_core PkgConfig::uv)
