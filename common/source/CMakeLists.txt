# Reading the files that people write: paths, encodings and XML.
cw_library(cw_source SOURCES encoding.c files.c xml.c xml_clean.c USES cw_core PkgConfig::expat)
