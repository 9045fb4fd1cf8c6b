target_sources(cellwright PRIVATE
  assault.c
  flood.c
  onlookers.c
  raw_client.c
  report.c
  ruffians.c
  rush.c
  siege.c)
# For sendmmsg.
set_source_files_properties(flood.c TARGET_DIRECTORY cellwright
  PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
