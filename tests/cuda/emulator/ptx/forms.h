/* The instructions that the interpreter knows. Whatever matches no form is refused. */
#ifndef CUDA_EMU_PTX_FORMS_H
#define CUDA_EMU_PTX_FORMS_H

#include "ptx/program.h"

/* A pattern is an opcode and its modifiers, with spaces between: "add rn? ftz? f32|f64". A bar gives a choice. Those
 * with a question mark may be absent or stand anywhere; the others come in their order. The first match wins. */
struct form {
    const char *pattern;
    lanewise_function *compute; /* for KIND_LANEWISE */
    warp_function *execute;
    enum kind kind;
};

#define LANEWISE_FORM(pattern, function)                                                                               \
    {                                                                                                                  \
        pattern, function, NULL, KIND_LANEWISE                                                                         \
    }
#define WARP_FORM(pattern, function, kind)                                                                             \
    {                                                                                                                  \
        pattern, NULL, function, kind                                                                                  \
    }

/* Each ends with a NULL pattern. */
extern const struct form integer_forms[], bit_forms[], real_forms[], half_forms[], comparison_forms[],
    conversion_forms[], memory_forms[], atomic_forms[], async_forms[], collective_forms[], matrix_forms[],
    control_forms[];

/* Sets the function, kind and modes for "ld.global.v4.u32". False if it is unknown. */
bool match_form(struct word mnemonic, struct instruction *in);

#endif
