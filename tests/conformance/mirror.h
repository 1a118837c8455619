/* A copy of a device's state in the plain layout, which follows it from step to step. */
#ifndef TENON_TESTS_CONFORMANCE_MIRROR_H
#define TENON_TESTS_CONFORMANCE_MIRROR_H

#include "conformance/record.h"
#include "conformance/target.h"

struct mirror {
    const struct target *target;
    const tenon_state *state;
    uint32_t index; /* of the state */
    char *units;    /* room for the device's layout */
    char *plain;    /* as of the last step */
    char *fresh;    /* room for the next `plain` */
    float *floats;  /* room for a token or a slot, and a padded row after it */
};

/* For a state that has its buffer. Fails unless any bits survive being imported and exported. */
tenon_status mirror_open(struct mirror *mirror, tenon_arena *arena, tenon_fault *fault);

/* After a step: fails if it changed what it doesn't write, and adds what it wrote to `record`, which may be NULL. */
tenon_status mirror_follow(struct mirror *mirror, const struct batch *batch, struct record *record, tenon_fault *fault);

/* Replaces the device's state by importing the copy. */
tenon_status mirror_restore(const struct mirror *mirror, tenon_fault *fault);

#endif
