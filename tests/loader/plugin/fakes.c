#include "loader/plugin/fakes.h"

#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

void isolate_environment(void)
{
    unsetenv("TENON_PLUGIN_PATH");
    unsetenv("XDG_DATA_HOME");
    setenv("HOME", scratch_file("home"), 1);
}

char *read_fake(const char *fake, size_t *length)
{
    return read_whole_file(build_file(format_text("tests/fakes/%s.so", fake)), length);
}

const char *install_changed(const char *fake, const char *relative, const char *from, const char *to)
{
    size_t length = 0;
    char *bytes = read_fake(fake, &length);
    void *place = memmem(bytes, length, from, strlen(from));
    cr_assert(place && strlen(from) == strlen(to));
    memmove(place, to, strlen(from));
    return write_scratch_file(relative, bytes, length);
}

const char *install(const char *fake, const char *relative)
{
    return install_changed(fake, relative, "", "");
}

struct registry *search_scratch(void)
{
    const char *const folders[] = {scratch_file("first"), scratch_file("second")};
    struct registry *registry = NULL;
    tenon_fault fault;
    assert_ok(registry_create(listening_core(), folders, 2, &registry, &fault), &fault);
    return registry;
}

const char *text_at(const json_t *array, size_t index, const char *key)
{
    const char *text = json_string_value(json_object_get(json_array_get(array, index), key));
    return text ? text : "(none)";
}
