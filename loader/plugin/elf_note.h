/* Finding a plugin's manifest in its file, without loading it. */
#ifndef TENON_LOADER_PLUGIN_ELF_NOTE_H
#define TENON_LOADER_PLUGIN_ELF_NOTE_H

#include "sdk/os/mapping.h"

struct elf_note {
    const char *text; /* in the mapping, with no NUL after it */
    size_t length;
};

/* Refuses what is not a whole shared library for this machine with a manifest. The cause starts with "it".
 * A manifest that was found is in `*note` even then. */
tenon_status elf_find_manifest(const tenon_mapping *file, struct elf_note *note, tenon_fault *fault);

#endif
