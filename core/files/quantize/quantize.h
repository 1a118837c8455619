/* Deciding each tensor's type, and giving the source recipes that make it. */
#ifndef TENON_CORE_FILES_QUANTIZE_QUANTIZE_H
#define TENON_CORE_FILES_QUANTIZE_QUANTIZE_H

#include <tenon/convert.h>
#include <tenon/plugin/source.h>

#include "files/quantize/importance.h"
#include "files/quantize/mixes.h"

struct quantizing {
    const struct mix *mix; /* NULL: each matrix keeps its type */
    const tenon_convert_options *options;
    struct importance *importance;
    bool is_for_others; /* norms and biases become F32, and MXFP4 is not paired, as other programs need */
};

/* Reads headers only. */
tenon_status quantize_source(tenon_source *source, const struct quantizing *quantizing, tenon_fault *fault);

#endif
