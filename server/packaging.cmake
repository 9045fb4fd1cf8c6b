# The manual, and the Debian package that `cpack` makes of all that is installed.
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Cellwright developers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server and client library for large shared game worlds")
set(CPACK_PACKAGE_DESCRIPTION
  "The cellwright command, the stock classes, and the C client with its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# The program finds the standard library from this interpreter's path, and the store's SQL needs a
# newer SQLite than its symbols show.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3.11, libsqlite3-0 (>= 3.35)")
include(CPack)
