/* Shared libraries. */
#ifndef TENON_SDK_OS_LIBRARY_H
#define TENON_SDK_OS_LIBRARY_H

#include "sdk/arena.h"
#include "sdk/fault.h"

/* Loads the library at an absolute path for the life of the process, and finds a symbol in it: NULL if it has
 * none. Every reference is resolved now, so a missing one is a failure here and not a crash later. */
tenon_status tenon_library_symbol(const char *path, const char *name, void **symbol, tenon_fault *fault);

/* The folder of the library or program that this code is part of, in `arena`. */
tenon_status tenon_own_folder(tenon_arena *arena, const char **folder, tenon_fault *fault);

#endif
