#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "loader/plugin/fakes.h"

TestSuite(search, .init = isolate_environment);

static json_t *search_and_report(void)
{
    struct registry *registry = search_scratch();
    json_t *report = registry_report_plugins(registry);
    registry_free(registry);
    return report;
}

Test(search, goes_from_the_host_to_the_library)
{
    const char *const paths[] = {"first/a.so", "first/b.so", "second/a.so", "z/a.so", "y/a.so", "x/tenon/plugins/a.so"};
    for (size_t index = TENON_COUNT(paths); index > 0; index--)
        write_scratch_text(paths[index - 1], "");
    write_scratch_text("first/notes.txt", "");
    write_scratch_text("home/.local/share/tenon/plugins/a.so", "");
    setenv("TENON_PLUGIN_PATH", format_text("%s:%s/:%s", scratch_file("z"), scratch_file("first"), scratch_file("y")),
           1);
    setenv("XDG_DATA_HOME", scratch_file("x"), 1);

    json_t *report = search_and_report();
    const json_t *plugins = json_object_get(report, "plugins");
    cr_assert_eq(json_array_size(plugins), TENON_COUNT(paths));
    for (size_t index = 0; index < TENON_COUNT(paths); index++)
        assert_mentions(text_at(plugins, index, "path"), paths[index]);

    const json_t *folders = json_object_get(report, "folders");
    cr_assert_eq(json_array_size(folders), 7);
    cr_assert_str_eq(text_at(folders, 3, "origin"), "TENON_PLUGIN_PATH");
    assert_mentions(text_at(folders, 3, "reason"), "searched already");
    cr_assert(json_is_true(json_object_get(json_array_get(folders, 3), "found")));
    cr_assert(json_is_false(json_object_get(json_array_get(folders, 6), "found")));
    assert_mentions(text_at(folders, 6, "path"), "/tests/bin/tenon");
    json_decref(report);
}

Test(search, never_looks_in_the_working_directory)
{
    write_scratch_text("a.so", "");
    write_scratch_text("near/a.so", "");
    write_scratch_text("near/tenon/plugins/a.so", "");
    write_scratch_text("home/.local/share/tenon/plugins/mine.so", "");
    cr_assert_eq(chdir(scratch_file("")), 0);
    setenv("TENON_PLUGIN_PATH", ":.:near:", 1);
    setenv("XDG_DATA_HOME", "near", 1);

    json_t *report = search_and_report();
    const json_t *plugins = json_object_get(report, "plugins");
    cr_assert_eq(json_array_size(plugins), 1);
    assert_mentions(text_at(plugins, 0, "path"), "mine.so");
    assert_mentions(text_at(json_object_get(report, "folders"), 2, "reason"), "empty");
    assert_mentions(heard_notices(), "near (TENON_PLUGIN_PATH)*relative*near/tenon/plugins (user)");
    json_decref(report);
}

Test(search, a_library_knows_its_folder_after_the_working_directory_changes)
{
    install("libfake-library", "lib/copy.so");
    cr_assert_eq(chdir(scratch_file("lib")), 0);
    void *library = dlopen("./copy.so", RTLD_NOW);
    cr_assert(library && chdir("..") == 0);
    write_scratch_text("copy.so", "a decoy");

    bool (*is_in)(const char *) = NULL;
    void *symbol = dlsym(library, "fake_library_is_in");
    memcpy(&is_in, &symbol, sizeof is_in);
    cr_assert(is_in("/lib"));
}

Test(search, reports_odd_paths)
{
    write_scratch_text("first/\xFF.so", "");
    write_scratch_text("first/folder.so/file", "");
    write_scratch_text("second", "a file");
    json_t *report = search_and_report();
    const json_t *plugins = json_object_get(report, "plugins");
    assert_mentions(text_at(plugins, 0, "reason"), "is a folder");
    assert_mentions(text_at(plugins, 1, "path"), "first/\xEF\xBF\xBD.so");
    assert_mentions(heard_notices(), "not searching*second*cannot list");
    json_decref(report);
}

Test(search, refuses_a_null_folder)
{
    struct registry *registry = NULL;
    tenon_fault fault;
    assert_refused(registry_create(NULL, NULL, 1, &registry, &fault), &fault, TENON_ERR_INVALID, "1 of 1 is NULL");
}
