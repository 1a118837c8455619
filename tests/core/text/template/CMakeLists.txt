tenon_add_test(template
               SOURCES fault_test.c limits_test.c literal_test.c oracle_test.c robustness_test.c scale_test.c
                       rendering.c
               LIBRARIES tenon_core)
