/* A shared library that is no plugin, and that finds its own folder as libtenon does. */
#include "sdk/os/library.h"
#include "sdk/c_strings.h"

TENON_API bool fake_library_is_in(const char *folder_ending);

bool fake_library_is_in(const char *folder_ending)
{
    tenon_arena arena = {0};
    const char *folder = NULL;
    tenon_fault fault;
    const bool is_in = tenon_own_folder(&arena, &folder, &fault) == TENON_OK && tenon_ends_with(folder, folder_ending);
    tenon_arena_free(&arena);
    return is_in;
}
