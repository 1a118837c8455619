/* What kind a source is, and its sticky failure. */
#ifndef TENON_SDK_ARCH_SOURCE_H
#define TENON_SDK_ARCH_SOURCE_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/fault.h"

void tenon_refuse(tenon_source *source, tenon_status code, const char *remedy, const char *cause_format, ...)
    TENON_PRINTF(4, 5);

/* `what` completes "out of memory for". */
void tenon_refuse_memory(tenon_source *source, const char *what);

bool tenon_failed(const tenon_source *source);

bool tenon_is_hugging_face(const tenon_source *source);

/* Whether it holds a PEFT adapter's tensors, whose keys are the model's and translated already. */
bool tenon_is_adapter(const tenon_source *source);

#endif
