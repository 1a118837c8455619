foreach(name packages projects)
    tenon_add_package_script(${name} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
