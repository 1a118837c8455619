/* What the parts of decode_kernel() share. */
#ifndef CUDA_EMU_PTX_DECODER_H
#define CUDA_EMU_PTX_DECODER_H

#include "ptx/program.h"

enum { REMEMBERED_FORMS = 512 };

/* One register or variable, or the registers "%r<12>". */
struct declaration {
    struct word name;
    uint32_t count; /* 0 unless the name takes a number */
    uint32_t operand;
    uint32_t depth; /* of braces */
};

/* Until assign_slots(), an operand from FIXED_SLOTS up is the index of one of these. */
struct virtual_register {
    bool wide;
    bool seen;
    bool temporary; /* written and then used within one basic block */
    uint32_t basic_block;
    uint32_t last_use;
    uint32_t slot;
};

struct label {
    struct word name;
    uint32_t position; /* of an instruction, or of a table's first entry */
    uint32_t count;    /* of a table's entries */
};

struct labels {
    struct label *items;
    uint32_t count;
};

struct decoder {
    struct reader reader;
    struct kernel *kernel;
    uint32_t depth;
    struct declaration *declarations;
    uint32_t declaration_count;
    struct virtual_register *registers;
    uint32_t register_count;
    uint64_t *constants; /* the first is the address of dynamic shared memory */
    uint32_t constant_count;
    uint32_t dynamic_alignment;
    struct labels definitions;
    struct labels branches; /* where each is used */
    struct labels entries;  /* of tables */
    struct {
        struct word mnemonic;
        struct instruction blank;
    } remembered[REMEMBERED_FORMS];
};

/* These read what follows ".reg", and ".shared" or ".local". */
void declare_registers(struct decoder *decoder);
void declare_variable(struct decoder *decoder, enum space space);
void close_scope(struct decoder *decoder);

/* A register, a number, or the address of a variable. */
uint32_t read_operand(struct decoder *decoder, unsigned real_bits);

/* Turns virtual registers into slots. Temporaries share theirs, which keeps a warp's registers in the cache. */
void assign_slots(struct decoder *decoder);

#endif
