/* What every plugin has: a manifest, one exported function, and a way to fail.
 *
 * The manifest is an ELF note, so the loader reads it without running any code. Its text is lines of
 * KEY=VALUE; unknown keys are skipped. tenon_add_arch() and tenon_add_backend() write it.
 *
 *   kind      "arch" or "backend"
 *   name      the first usable plugin of a kind and name hides later ones
 *   version   the plugin's own, for people
 *   abi       "LEAST-BUILT": the oldest TENON_ABI_REVISION that it runs on, and the one it was built with
 *   serves    with commas between: an architecture's values of `general.architecture` and `model_type`,
 *             or a backend's families of devices ("cpu", "cuda")
 *   priority  backends only: the default device comes from the highest; the CPU's is 0
 *
 * A GPU backend adds these, for people and installers:
 *
 *   toolkit       the version that built it
 *   least_driver  the oldest that it runs on
 *   targets       with commas between: what it carries code for
 *
 * The core's own structs grow too. A plugin uses a member that is later than its LEAST revision only if `size` covers
 * it. It may pass over members that it doesn't know: they matter only for an operation, a kind of state or a table that
 * it would decline or lack. */
#ifndef TENON_PLUGIN_PLUGIN_H
#define TENON_PLUGIN_PLUGIN_H

#include <tenon/base.h>

#define TENON_NOTE_OWNER "tenon"
#define TENON_NOTE_MANIFEST 1

/* A plugin's only export. Returns the table called `name`, such as "tenon.arch/1", or NULL if it has
 * none. Tables live as long as the process. [any thread, concurrently] */
TENON_API const void *tenon_plugin_table(const char *name);

/* Where a function describes its failure before it returns `code`. The caller owns it, so failing
 * needs no allocation. Both strings end in a NUL. This struct never grows. */
typedef struct tenon_fault {
    tenon_status code;
    char cause[3068];
    char remedy[1024];
} tenon_fault;

/* The core, as a plugin sees it. It outlives whatever the plugin makes with it. */
typedef struct tenon_core tenon_core;
struct tenon_core {
    uint32_t size;
    uint32_t abi_revision;

    /* Tells the host of a fallback or a warning. [only the thread that called the plugin] */
    void (*notice)(const tenon_core *core, const char *text, uint64_t text_len);
};

#endif
