/* What lies behind a tenon_source, for the readers that fill it. */
#ifndef TENON_LOADER_MODEL_STORE_H
#define TENON_LOADER_MODEL_STORE_H

#include "model/names.h"
#include "model/value.h"
#include "sdk/os/mapping.h"

#define REMEDY_DOWNLOAD "download the file again, and compare its size and checksum with the publisher's"

/* The id of a safetensors dtype that has none. */
#define NO_TYPE_ID UINT64_MAX

struct stored_file {
    const char *path;
    tenon_mapping mapping;
    struct stored_tensor **tensors; /* as the file lists them, in the order of their offsets */
    uint64_t tensor_count;
    uint64_t alignment; /* of the tensors, in a GGUF file; else 0 */
};

/* A tensor as a file lists it, or as a plugin defined it. */
struct stored_tensor {
    tenon_tensor tensor; /* its type is NULL until somebody defines it */

    /* The rest is for tensors in files. */
    const struct stored_file *file;
    uint64_t type_id;
    const char *type_name; /* if the type is unknown */
    uint64_t offset;       /* from the start of the file */
    uint64_t room;         /* for an unknown type, the bytes up to the next tensor or the end of the file */
    bool is_meant_blank;   /* see model/damage/blanks.h */
    bool has_sound_zeros;  /* it was searched for regions that were never written, and has none */
};

struct store {
    tenon_source source;
    uint32_t format;
    char *path;
    tenon_arena arena;
    struct names files;   /* by path: struct stored_file */
    struct names keys;    /* struct value, or NULL once removed */
    struct names tensors; /* struct stored_tensor, or NULL once removed */
    struct stored_type *types;
    tenon_fault failure;
    uint64_t config_digest;            /* of a folder's config.json, as it was when opened */
    _Atomic uint64_t digest;           /* 0 until somebody has asked */
    const struct tolerance *tolerance; /* NULL unless the source is being checked */
    bool has_losses;
    bool allows_zeros;
    bool blanks_are_judged;
    bool zeros_were_mentioned;
};

static inline struct store *store_of(const tenon_source *source)
{
    return (struct store *)source;
}

/* Maps a file for as long as the store lives. */
tenon_status store_map_file(struct store *store, const char *path, struct stored_file **file, tenon_fault *fault);

/* The file whose mapping holds `address`, or NULL. */
const struct stored_file *store_file_holding(const struct store *store, const void *address, uint64_t *offset);

/* The tensor of a file that holds `address`, under the file's name for it, or NULL. */
struct stored_tensor *store_tensor_holding(const struct store *store, const void *address);

/* Of a tensor in a file; for an unknown type, its room. */
uint64_t stored_tensor_bytes(const struct stored_tensor *stored);

/* Forgets every file, key and tensor. */
void store_clear(struct store *store);

/* NULL if absent. */
const struct value *store_value(const struct store *store, const char *key);
struct stored_tensor *store_tensor(const struct store *store, const char *name);

/* Sets a key, or removes it with NULL. */
tenon_status store_put_value(struct store *store, const char *key, struct value *value, tenon_fault *fault);

/* The same with a copy of `elements`. */
tenon_status store_put_elements(struct store *store, const char *key, const tenon_datum *elements, uint64_t count,
                                bool is_array, tenon_fault *fault);

/* Adds a tensor or replaces the one of its name, which it copies. */
tenon_status store_put_tensor(struct store *store, struct stored_tensor *stored, tenon_fault *fault);

/* A standard type, one that a plugin brought, or NULL. */
const tenon_type *store_type(const struct store *store, uint64_t id);

/* Adds a copy of a new type, and gives it to the tensors that wait for it. */
tenon_status store_put_type(struct store *store, const tenon_type *type, tenon_fault *fault);

/* The bytes that a tensor takes in `type`. Refuses rows that are no whole number of blocks. Saturates. */
tenon_status tensor_measure(const tenon_tensor *tensor, const tenon_type *type, uint64_t *bytes, tenon_fault *fault);

#endif
