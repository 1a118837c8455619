/* PTX, decoded for the interpreter. */
#ifndef CUDA_EMU_PTX_PROGRAM_H
#define CUDA_EMU_PTX_PROGRAM_H

#include "ptx/text.h"

#include <stdbool.h>
#include <stdint.h>

enum { LANES = 32, MAX_OPERANDS = 16, MAX_PARAMETERS = 64 };

/* One register of a warp. A 64-bit register is two slots in a row, the low words first. Above a predicate's one bit
 * and a short register's 16, the contents mean nothing. */
struct slot {
    _Alignas(64) uint32_t lane[LANES];
};

/* An operand is the index of a slot among the warp's registers or, with this bit, among the kernel's constants. */
#define CONSTANT_BIT 0x80000000U

/* The first slots of every warp. */
enum {
    SLOT_SINK,
    SLOT_THREAD = 2,
    SLOT_BLOCK_SIZE = SLOT_THREAD + 3,
    SLOT_BLOCK = SLOT_BLOCK_SIZE + 3,
    SLOT_GRID_SIZE = SLOT_BLOCK + 3,
    SLOT_LANE = SLOT_GRID_SIZE + 3,
    SLOT_WARP,
    SLOT_LANES_BELOW,
    SLOT_DYNAMIC_SHARED,
    FIXED_SLOTS
};

enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM, SPACE_CONST };

/* Shared addresses start here, so that a small negative index is out of bounds. */
enum { SHARED_START = 1024 };

enum family { FAMILY_NONE, FAMILY_UNSIGNED, FAMILY_SIGNED, FAMILY_REAL, FAMILY_BRAIN };

struct type {
    uint8_t family;
    uint8_t bits; /* of the whole: 32 for f16x2 */
};

enum rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP };
enum relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

/* What an instruction's modifiers say. */
struct modes {
    float flush_below; /* 0 unless .ftz */
    uint8_t relations; /* for which a comparison is true */
    uint8_t rounding;
    uint8_t space;
    uint8_t count; /* .v4, .x4 */
    uint8_t type_count;
    struct type types[4];
};

enum kind {
    KIND_LANEWISE,   /* one result, from the same lane of each operand */
    KIND_DIRECTED,   /* the same, but it rounds otherwise than to the nearest */
    KIND_WARP,       /* writes its own results, for the lanes that it is given */
    KIND_COLLECTIVE, /* the same, once the lanes named by its last operand are there */
    KIND_ALIGNED,    /* the same, once all 32 are there */
    KIND_BRANCH,
    KIND_TABLE_BRANCH,
    KIND_BARRIER,
    KIND_EXIT
};

struct warp;
struct instruction;
typedef void lanewise_function(struct slot *d, const struct warp *warp, const struct instruction *in);
typedef void warp_function(struct warp *warp, const struct instruction *in, uint32_t lanes);

struct instruction {
    lanewise_function *compute;
    warp_function *execute;
    uint8_t kind;
    bool guard_negated;
    bool wide_result;
    uint8_t operand_count;
    uint32_t guard; /* SLOT_SINK if there is none */
    struct modes modes;
    uint32_t operands[MAX_OPERANDS]; /* vectors are spread out */
    uint32_t second_result;          /* after a "|" */
    uint8_t result_count;            /* how many of the operands come before the first comma */
    int64_t displacements[2];        /* of its addresses */
    uint32_t target;                 /* an instruction, or the first entry of a table */
    uint32_t target_count;
    const char *text;
};

struct variable {
    struct word name;
    enum space space;
    bool is_dynamic; /* extern shared */
    uint32_t alignment;
    uint64_t bytes;
    uint64_t address;
};

struct kernel {
    struct program *program;
    struct word name;
    const char *body;
    struct variable *parameters;
    uint32_t parameter_count;
    uint32_t parameter_bytes;
    uint32_t max_threads;

    /* From decode_kernel(). */
    bool decoded;
    struct instruction *code;
    uint32_t length;
    uint32_t *tables; /* the targets of brx.idx */
    struct slot *constants;
    uint32_t slot_count;
    uint32_t static_shared; /* padded for what is dynamic */
    uint32_t local_bytes;
};

struct program {
    char *text;
    const void *owner; /* of its variables' memory */
    uint32_t version;  /* 88 for PTX 8.8 */
    uint32_t target;   /* 80 for sm_80 */
    struct variable *variables;
    uint32_t variable_count;
    struct kernel *kernels;
    uint32_t kernel_count;
};

/* Finds the kernels of `program->text`, and gives its variables memory. */
bool read_program(struct program *program, struct trouble *trouble);
void free_program(struct program *program);

/* Decodes the body, unless that has been done. */
bool decode_kernel(struct kernel *kernel, struct trouble *trouble);

/* Reads ".align 4 .b8 name[24]", what follows the space in a declaration. Returns the bytes of an element. */
uint32_t read_variable(struct reader *reader, struct variable *variable);

/* FAMILY_NONE if `name`, which has no dot, is not a type. */
struct type type_named(struct word name);

static inline uint64_t round_up(uint64_t number, uint64_t multiple)
{
    return (number + multiple - 1) / multiple * multiple;
}

#endif
