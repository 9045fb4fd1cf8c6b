target_sources(cellwright PRIVATE
  cluster.c
  demo.c
  lines.c
  map.c
  page.c
  screen.c
  terminal.c
  watch.c)
