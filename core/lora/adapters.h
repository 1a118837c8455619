/* LoRA adapters, opened and matched to a translated model (docs/lora.md). */
#ifndef TENON_CORE_LORA_ADAPTERS_H
#define TENON_CORE_LORA_ADAPTERS_H

#include <tenon/model.h>

#include "model/names.h"
#include "plugin/registry.h"

#define MOST_ADAPTERS 16

/* To a matrix [m, n] it adds scale * up * down, with up [m, R] and down [R, n]; experts have one more dimension in
 * front. To a table [V, n] it adds scale * down * transposed up, with down [V, R] and up [n, R]. */
struct lora_pair {
    const tenon_tensor *down;
    const tenon_tensor *up;
    float scale;
    bool is_of_table;
    bool is_used;
    struct lora_pair *next; /* another adapter's, for the same tensor */
};

struct adapter {
    tenon_source *source;
    tenon_source *stand_ins; /* for PEFT: see lora/peft_names.h */
    double scale;
};

/* A zeroed one has none. */
struct adapters {
    struct adapter list[MOST_ADAPTERS];
    uint32_t count;
    struct names pairs; /* by the name of the model's tensor */
    tenon_arena arena;
};

struct adapter_target {
    tenon_source *model;
    const struct arch_choice *arch;
    bool allows_zeros;
};

/* Reads the adapters whole, and refuses damage. A tensor that one holds in full replaces the model's at once, so they
 * must stay open for as long as the model's source is used. Needs adapters_close() either way. */
tenon_status adapters_open(struct adapters *adapters, const struct adapter_target *target, const tenon_adapter *wanted,
                           uint32_t count, tenon_fault *fault);

/* NULL if there is none. */
struct lora_pair *adapters_find(const struct adapters *adapters, const char *name);

/* Refuses a pair for a tensor that the graph neither multiplies nor looks up. */
tenon_status adapters_check_used(const struct adapters *adapters, tenon_fault *fault);

/* Mixes the adapters' bytes and scales into `digest`. */
uint64_t adapters_digest(const struct adapters *adapters, uint64_t digest);

void adapters_close(struct adapters *adapters);

#endif
