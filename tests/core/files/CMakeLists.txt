tenon_add_test(inspect SOURCES inspect_test.c LIBRARIES test_loader tenon_core)
tenon_add_test(convert SOURCES convert_test.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
