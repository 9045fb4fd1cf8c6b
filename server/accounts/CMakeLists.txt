find_package(Threads REQUIRED)

cw_library(cw_credentials
  SOURCES guard.c hasher.c throttle.c token.c token_keys.c
  USES cw_source cw_wire PkgConfig::jansson Threads::Threads)
cw_library(cw_accounts
  SOURCES accounts.c commands.c desk.c logins.c
  USES cw_credentials cw_link cw_script cw_store)
