if(NOT TENON_SANITIZE) # a sanitized library cannot be loaded into a plain Python
    tenon_add_script(neighbours ${CMAKE_CURRENT_SOURCE_DIR} TENON_LIBRARY=$<TARGET_FILE:tenon>)
endif()
