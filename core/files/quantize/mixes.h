/* What a name such as Q4_K_M means: a type for each matrix. They are llama.cpp's choices, so files have its sizes. */
#ifndef TENON_CORE_FILES_QUANTIZE_MIXES_H
#define TENON_CORE_FILES_QUANTIZE_MIXES_H

#include <stdbool.h>

#include <tenon/plugin/tensor.h>

enum matrix_role { MATRIX_OTHER, MATRIX_OUTPUT, MATRIX_KEYS, MATRIX_VALUES, MATRIX_ATTENTION_OUTPUT, MATRIX_DOWN };

struct matrix_facts {
    enum matrix_role role;
    uint32_t place; /* among the layers that have a matrix of this role */
    uint32_t places;
    uint32_t experts; /* of the model */
    bool is_of_experts;
    bool is_grouped; /* the model has at least four heads for each head of keys */
    bool has_importance;
};

struct mix {
    const char *name;
    uint32_t file_type; /* "general.file_type" */
    uint32_t type;
    struct mix_rule {
        enum matrix_role role;
        bool (*applies)(const struct matrix_facts *facts); /* NULL ends the list */
        uint32_t type;
    } rules[6];
};

/* Ignores case. */
tenon_status mix_find(const char *name, const struct mix **mix, tenon_fault *fault);

const tenon_type *mix_type_for(const struct mix *mix, const struct matrix_facts *facts);

/* `type`, or what stands in for it if rows of `width` are no whole number of its blocks. */
const tenon_type *type_for_width(const tenon_type *type, uint64_t width);

#endif
