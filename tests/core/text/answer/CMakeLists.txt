tenon_add_test(answer THREADED
               SOURCES constraint_test.c fault_test.c forced_test.c markup_test.c parsers_test.c round_trip_test.c
                       stop_test.c rig.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins)
