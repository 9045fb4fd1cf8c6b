find_package(Threads REQUIRED)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.35)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

# The encoding of stored values, which needs no database.
cw_library(cw_layout SOURCES convert.c layout.c part.c slices.c USES cw_schema)

cw_library(cw_store
  SOURCES
    backlog.c
    changes.c
    engine.c
    journal.c
    keys.c
    members.c
    message.c
    migrate.c
    migrate_row.c
    place.c
    queries.c
    records.c
    roll.c
    roster.c
    rows.c
    sql.c
    sql_postgres.c
    sql_sqlite.c
    store.c
    tables.c
    transfer.c
    worker.c
  USES cw_layout PkgConfig::sqlite PkgConfig::libpq Threads::Threads)
# For flock.
target_compile_definitions(cw_store PRIVATE _DEFAULT_SOURCE)
