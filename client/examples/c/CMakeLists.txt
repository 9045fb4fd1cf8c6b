cmake_minimum_required(VERSION 3.20)
project(watch LANGUAGES C)

find_package(cellwright 0.1 REQUIRED)
add_executable(watch watch.c)
target_link_libraries(watch PRIVATE cellwright::client)
