/* A model's keys and tensors, as an architecture plugin reads and renames them.
 *
 * A GGUF file's keys appear as they are. A Hugging Face folder's config.json appears under "config.",
 * with a dot for each level ("config.text_config.hidden_size") and without its nulls. An array of
 * mixed or nested values is numbered ("config.a.0.b"). generation_config.json appears under "generation.",
 * and the tokenizer as GGUF would hold it. Changes never reach the disk. */
#ifndef TENON_PLUGIN_SOURCE_H
#define TENON_PLUGIN_SOURCE_H

#include <tenon/plugin/tensor.h>

enum { TENON_FORMAT_GGUF = 1, TENON_FORMAT_SAFETENSORS = 2 };

enum { TENON_DATUM_INTEGER = 1, TENON_DATUM_REAL = 2, TENON_DATUM_BOOL = 3, TENON_DATUM_TEXT = 4 };

/* One element of a key's value. This struct never grows. */
typedef struct tenon_datum {
    uint64_t kind;
    int64_t integer;  /* INTEGER of any width (saturated), and BOOL */
    double real;      /* REAL, and INTEGER too */
    const char *text; /* TEXT: any bytes, with no NUL after them; lives as long as the source */
    uint64_t text_len;
} tenon_datum;

typedef struct tenon_source_api tenon_source_api;

/* Only these members are public. [only the thread that called the plugin] */
typedef struct tenon_source {
    const tenon_source_api *api;
    const tenon_core *core;
} tenon_source;

/* The first failure sticks, and later changes do nothing. So a plugin need not check each call. */
struct tenon_source_api {
    uint32_t size;
    uint32_t reserved;

    uint32_t (*format)(const tenon_source *source);

    /* Records a failure, unless there is one already. */
    void (*fail)(tenon_source *source, const tenon_fault *fault);
    tenon_status (*status)(const tenon_source *source);

    /* Zeroed memory that lives as long as the source. NULL is a recorded failure. */
    void *(*allocate)(tenon_source *source, uint64_t bytes);

    /* The number of elements in a key: 1 for a scalar, 0 if it is absent. */
    uint64_t (*key_count)(const tenon_source *source, const char *key);

    /* Reads one element in constant time. Returns 0 if there is none, else 1. */
    uint32_t (*get_key)(const tenon_source *source, const char *key, uint64_t index, tenon_datum *datum);

    /* Sets a key to a copy of `count` elements of one kind. A `count` of 0 removes it. */
    void (*set_key)(tenon_source *source, const char *key, const tenon_datum *elements, uint64_t count);

    /* NULL if absent. The result lives as long as the source, even if its name is removed or reused.
     * A tensor of a type that nobody defines is NULL too, and a recorded failure. */
    const tenon_tensor *(*find_tensor)(tenon_source *source, const char *name);

    /* Every name that a tensor has had, in order; NULL past the end. */
    const char *(*tensor_name)(const tenon_source *source, uint64_t index);

    /* Adds a tensor, or replaces the one of that name. Copies the struct, the name, the list of inputs and
     * the parameters; `data` must live as long as the source. Returns the copy, or NULL on failure. */
    const tenon_tensor *(*define_tensor)(tenon_source *source, const tenon_tensor *tensor);

    /* Forgets a name, so that it is not reported as left over. */
    void (*remove_tensor)(tenon_source *source, const char *name);

    /* Gives a meaning to a type id, and copies the struct. An id that the core knows keeps its meaning; it is a
     * failure if the block sizes differ. */
    void (*define_type)(tenon_source *source, const tenon_type *type);
};

#endif
