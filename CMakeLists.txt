cmake_minimum_required(VERSION 3.20)
project(cellwright VERSION 0.1.0 LANGUAGES C)

option(CELLWRIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
# Assertions guard invariants, so optimised builds keep them.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_POSIX_C_SOURCE=200809L CELLWRIGHT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Werror)
# Fused multiply-add rounds differently, and one seed must give one run on every machine.
add_compile_options(-ffp-contract=off)
if(CELLWRIGHT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(CTest)
find_package(PkgConfig REQUIRED)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(python REQUIRED IMPORTED_TARGET python-3.11-embed)

# cw_library(NAME SOURCES file... [USES target...]): one folder, one static library.
function(cw_library name)
  cmake_parse_arguments(library "" "" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${library_SOURCES})
  target_link_libraries(${name} PUBLIC ${library_USES})
endfunction()

# Adds each folder directly below `parent` that has a CMakeLists.txt.
function(cw_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

cw_add_folders(${PROJECT_SOURCE_DIR}/common)
cw_add_folders(${PROJECT_SOURCE_DIR}/client)
cw_add_folders(${PROJECT_SOURCE_DIR}/server)
if(BUILD_TESTING)
  cw_add_folders(${PROJECT_SOURCE_DIR}/tests)
endif()
