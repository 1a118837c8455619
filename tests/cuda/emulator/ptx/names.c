/* What the names in a kernel's body stand for. */
#include "ptx/decoder.h"

#include <stdlib.h>

static void declare(struct decoder *decoder, struct word name, uint32_t count, uint32_t operand)
{
    decoder->declarations = make_room(decoder->declarations, decoder->declaration_count, sizeof(struct declaration));
    decoder->declarations[decoder->declaration_count++] = (struct declaration){name, count, operand, decoder->depth};
}

void close_scope(struct decoder *decoder)
{
    while (decoder->declaration_count && decoder->declarations[decoder->declaration_count - 1].depth == decoder->depth)
        decoder->declaration_count--;
    decoder->depth--;
}

void declare_registers(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;
    expect(reader, '.');
    const struct type type = type_named(read_word(reader));
    if (type.family == FAMILY_NONE)
        refuse_text(reader, "unknown type");
    do {
        const struct word name = read_word(reader);
        uint32_t count = 0;
        if (take(reader, '<')) {
            count = (uint32_t)read_number(reader, 0);
            expect(reader, '>');
        }
        declare(decoder, name, count, FIXED_SLOTS + decoder->register_count);
        for (uint32_t i = 0; i < (count ? count : 1); i++) {
            decoder->registers = make_room(decoder->registers, decoder->register_count, sizeof *decoder->registers);
            decoder->registers[decoder->register_count++] = (struct virtual_register){.wide = type.bits == 64};
        }
    } while (take(reader, ','));
    expect(reader, ';');
}

static uint32_t constant(struct decoder *decoder, uint64_t value)
{
    uint32_t index = 1;
    while (index < decoder->constant_count && decoder->constants[index] != value)
        index++;
    if (index == decoder->constant_count) {
        decoder->constants = make_room(decoder->constants, decoder->constant_count, sizeof value);
        decoder->constants[decoder->constant_count++] = value;
    }
    return CONSTANT_BIT | 2 * index;
}

static uint32_t place(struct decoder *decoder, const struct variable *variable)
{
    if (variable->is_dynamic) {
        if (variable->alignment > decoder->dynamic_alignment)
            decoder->dynamic_alignment = variable->alignment;
        return CONSTANT_BIT;
    }
    const bool is_shared = variable->space == SPACE_SHARED;
    uint32_t *used = is_shared ? &decoder->kernel->static_shared : &decoder->kernel->local_bytes;
    const uint64_t offset = round_up(*used, variable->alignment);
    *used = (uint32_t)(offset + variable->bytes);
    return constant(decoder, offset + (is_shared ? SHARED_START : 0));
}

void declare_variable(struct decoder *decoder, enum space space)
{
    struct variable variable = {.space = space};
    read_variable(&decoder->reader, &variable);
    expect(&decoder->reader, ';');
    declare(decoder, variable.name, 0, place(decoder, &variable));
}

static bool find_declared(const struct decoder *decoder, struct word name, uint32_t *operand)
{
    struct word stem = name;
    while (stem.length && stem.start[stem.length - 1] >= '0' && stem.start[stem.length - 1] <= '9')
        stem.length--;
    const uint64_t number = stem.length < name.length ? strtoull(name.start + stem.length, NULL, 10) : UINT64_MAX;
    for (uint32_t i = decoder->declaration_count; i--;) {
        const struct declaration *declared = &decoder->declarations[i];
        if (declared->count ? number < declared->count && same_words(declared->name, stem)
                            : same_words(declared->name, name)) {
            *operand = declared->operand + (declared->count ? (uint32_t)number : 0);
            return true;
        }
    }
    return false;
}

static bool find_special(struct word name, uint32_t *operand)
{
    static const char *const names[FIXED_SLOTS] = {
        "_",         "",          "%tid.x",   "%tid.y",   "%tid.z",       "%ntid.x",
        "%ntid.y",   "%ntid.z",   "%ctaid.x", "%ctaid.y", "%ctaid.z",     "%nctaid.x",
        "%nctaid.y", "%nctaid.z", "%laneid",  "%warpid",  "%lanemask_lt", "%dynamic_smem_size"};
    for (*operand = 0; *operand < FIXED_SLOTS; ++*operand)
        if (word_is(name, names[*operand]))
            return true;
    return false;
}

static uint32_t find_variable(struct decoder *decoder, struct word name)
{
    const struct kernel *kernel = decoder->kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (same_words(kernel->parameters[i].name, name))
            return constant(decoder, kernel->parameters[i].address);
    for (uint32_t i = 0; i < kernel->program->variable_count; i++) {
        const struct variable *variable = &kernel->program->variables[i];
        if (!same_words(variable->name, name))
            continue;
        if (variable->space != SPACE_SHARED)
            return constant(decoder, variable->address);
        if (decoder->depth > 1 && !variable->is_dynamic)
            refuse_text(&decoder->reader, "a shared variable is first named inside braces");
        const uint32_t operand = place(decoder, variable); /* only the kernels that name it give it room */
        declare(decoder, name, 0, operand);
        return operand;
    }
    refuse_text(&decoder->reader, "unknown name");
}

uint32_t read_operand(struct decoder *decoder, unsigned real_bits)
{
    const char first = peek(&decoder->reader);
    if (first == '-' || (first >= '0' && first <= '9'))
        return constant(decoder, read_number(&decoder->reader, real_bits));
    const struct word name = read_word(&decoder->reader);
    uint32_t operand = 0;
    if (find_declared(decoder, name, &operand) || find_special(name, &operand))
        return operand;
    return word_is(name, "WARP_SZ") ? constant(decoder, LANES) : find_variable(decoder, name);
}
