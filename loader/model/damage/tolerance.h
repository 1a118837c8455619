/* Going on after a fault, so that one run can list them all. A source that was opened so is not for running. */
#ifndef TENON_LOADER_MODEL_DAMAGE_TOLERANCE_H
#define TENON_LOADER_MODEL_DAMAGE_TOLERANCE_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

struct finding {
    const char *kind;   /* as docs/files.md lists them */
    const char *tensor; /* may be NULL */
    uint64_t count;
    const tenon_fault *fault;
};

struct tolerance {
    void (*note)(void *user, const struct finding *finding);
    void *user;
};

/* source_open(), with a `tolerance` that must outlive the source. */
tenon_status source_open_tolerantly(const tenon_core *core, const char *path, const struct tolerance *tolerance,
                                    tenon_source **source, tenon_fault *fault);

/* TENON_OK if the source has a tolerance, which then hears of the finding. Otherwise the code of its fault. */
tenon_status source_tolerate(const tenon_source *source, struct finding finding);

/* The same for a fault that leaves tensors without their bytes, so that no plugin may see the source. */
tenon_status source_tolerate_loss(tenon_source *source, struct finding finding);

bool source_has_losses(const tenon_source *source);

#endif
