/* What a check has found so far. */
#ifndef TENON_CORE_FILES_FINDINGS_H
#define TENON_CORE_FILES_FINDINGS_H

#include <jansson.h>

#include "model/damage/tolerance.h"
#include "model/names.h"

struct findings {
    tenon_core core;            /* first, so that one pointer serves as both. Its notices become warnings */
    struct tolerance tolerance; /* what it hears becomes a fault */
    json_t *faults;             /* NULL once memory has run short, as is `warnings` */
    json_t *warnings;
    tenon_arena arena;
    struct names causes; /* so that nothing is listed twice */
};

/* `findings` must not move, and needs findings_free(). */
void findings_start(struct findings *findings, const tenon_core *runtime_core);

void findings_add_fault(struct findings *findings, struct finding finding);
void findings_add_warning(struct findings *findings, struct finding finding);

/* Adds "sound", "faults" and "warnings" to `report`, as report_set() would. */
json_t *findings_report(const struct findings *findings, json_t *report);

void findings_free(struct findings *findings);

#endif
