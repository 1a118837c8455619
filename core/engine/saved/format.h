/* The format of a saved sequence (docs/sequences.md). It is little-endian, as every supported processor is.
 *
 * A header; stretches, each ending at a checkpoint or at the sequence's end; and a checksum of all before it. */
#ifndef TENON_CORE_ENGINE_SAVED_FORMAT_H
#define TENON_CORE_ENGINE_SAVED_FORMAT_H

#include "engine/units.h"

#define SAVED_MAGIC "TENONSEQ"
#define SAVED_VERSION 1

struct saved_header {
    char magic[8];
    uint32_t version;
    uint32_t kv_type;       /* its GGUF id */
    uint64_t bytes;         /* of the whole */
    uint64_t model_digest;  /* of the model's files */
    uint64_t layout_digest; /* of the kinds, windows and shapes of its states */
    uint32_t length;
    uint32_t stretch_count;
};

#define NO_CHECKPOINT UINT32_MAX

/* Its token ids follow, and then each state in the plain layout: a slot, or the tokens from saved_first_token(). */
struct saved_stretch {
    uint32_t end;
    uint32_t purpose; /* of the checkpoint at its end, or NO_CHECKPOINT */
};

/* A header with the fields that depend on the context alone. Reads the model's files, the first time. */
struct saved_header saved_header_for(const tenon_context *context);

/* Of the tokens from `start` to `end`, the first that a cache still needs at `end`. */
uint32_t saved_first_token(const tenon_state *state, uint32_t start, uint32_t end);

/* Its own struct included. */
uint64_t saved_stretch_bytes(const tenon_context *context, uint32_t start, uint32_t end);

#endif
