tenon_add_test(template
    SOURCES rendering.c oracle_test.c fault_test.c literal_test.c limits_test.c robustness_test.c
    LIBRARIES tenon_core)
