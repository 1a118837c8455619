/* A conversion under way, and its report. */
#ifndef TENON_CORE_FILES_CONVERSION_H
#define TENON_CORE_FILES_CONVERSION_H

#include <jansson.h>

#include "engine/runtime.h"
#include "files/quantize/quantize.h"
#include "lora/adapters.h"

struct conversion {
    tenon_runtime *runtime;
    tenon_convert_options options;
    const struct mix *mix;
    tenon_arena arena;

    tenon_source *source;
    struct arch_choice arch;
    struct adapters adapters;
    struct importance importance;

    struct names tensors; /* that are written; their values are tenon_tensors once the types are chosen */
    tenon_bytes header;
};

/* NULL if memory is short. */
json_t *conversion_report(struct conversion *conversion, const char *output, uint64_t bytes);

#endif
