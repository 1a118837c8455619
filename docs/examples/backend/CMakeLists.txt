cmake_minimum_required(VERSION 3.21)
project(toy VERSION 1.0.0 LANGUAGES C)

find_package(tenon REQUIRED)
tenon_add_backend(toy SERVES toy SOURCES toy.c)
install(TARGETS backend-toy DESTINATION ${TENON_PLUGIN_INSTALL_DIRECTORY})
