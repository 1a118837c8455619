add_subdirectory(cpu)
install(TARGETS backend-cpu DESTINATION lib/tenon)
