# The hosts in this folder. gpt2/ and backend/ are projects of their own.
cmake_minimum_required(VERSION 3.21)
project(hosts LANGUAGES C)

find_package(tenon REQUIRED)
find_package(Threads REQUIRED)
foreach(name chat tools schema concurrent embed)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE tenon::tenon Threads::Threads)
endforeach()
