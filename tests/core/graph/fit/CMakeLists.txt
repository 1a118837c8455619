tenon_add_test(planner SOURCES fitting_test.c placing_test.c refusals_test.c header_writer.c large_model.c plans.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)

tenon_add_test(planner-companions SOURCES companions_test.c gemma_31b.c header_writer.c plans.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)
target_link_options(test-planner-companions PRIVATE LINKER:--wrap=damage_screen)
