tenon_add_script(dev ${CMAKE_CURRENT_SOURCE_DIR}/test_dev.py)
