cmake_minimum_required(VERSION 3.21)
project(answer LANGUAGES C)

find_package(tenon REQUIRED)
add_executable(answer answer.c)
target_link_libraries(answer PRIVATE tenon::tenon)
