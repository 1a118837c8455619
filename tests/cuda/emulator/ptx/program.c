/* The top level of a PTX module: its variables, and where its kernels are. */
#include "ptx/program.h"

#include "machine/heap.h"

#include <stdlib.h>
#include <string.h>

struct type type_named(struct word name)
{
    static const struct {
        const char *name;
        struct type type;
    } types[] = {
        {"pred", {FAMILY_UNSIGNED, 1}}, {"b8", {FAMILY_UNSIGNED, 8}},   {"b16", {FAMILY_UNSIGNED, 16}},
        {"b32", {FAMILY_UNSIGNED, 32}}, {"b64", {FAMILY_UNSIGNED, 64}}, {"u8", {FAMILY_UNSIGNED, 8}},
        {"u16", {FAMILY_UNSIGNED, 16}}, {"u32", {FAMILY_UNSIGNED, 32}}, {"u64", {FAMILY_UNSIGNED, 64}},
        {"s8", {FAMILY_SIGNED, 8}},     {"s16", {FAMILY_SIGNED, 16}},   {"s32", {FAMILY_SIGNED, 32}},
        {"s64", {FAMILY_SIGNED, 64}},   {"f16", {FAMILY_REAL, 16}},     {"f16x2", {FAMILY_REAL, 32}},
        {"f32", {FAMILY_REAL, 32}},     {"f64", {FAMILY_REAL, 64}},     {"bf16", {FAMILY_BRAIN, 16}},
        {"bf16x2", {FAMILY_BRAIN, 32}},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (word_is(name, types[i].name))
            return types[i].type;
    return (struct type){FAMILY_NONE, 0};
}

uint32_t read_variable(struct reader *reader, struct variable *variable)
{
    uint32_t element = 0;
    bool is_pointer = false; /* then an alignment is that of its target */
    while (take(reader, '.')) {
        const struct word word = read_word(reader);
        if (word_is(word, "align")) {
            const uint32_t alignment = (uint32_t)read_number(reader, 0);
            variable->alignment = is_pointer ? variable->alignment : alignment;
        } else if (word_is(word, "ptr") || (is_pointer && word_is(word, "global"))) {
            is_pointer = true;
        } else {
            element = type_named(word).bits / 8U;
            if (!element)
                refuse_text(reader, "unknown type");
        }
    }
    if (!element)
        refuse_text(reader, "a variable has no type");
    variable->name = read_word(reader);
    variable->alignment = variable->alignment ? variable->alignment : element;
    variable->bytes = element;
    if (take(reader, '[')) {
        variable->is_dynamic = peek(reader) == ']';
        variable->bytes *= variable->is_dynamic ? 0 : read_number(reader, 0);
        expect(reader, ']');
    }
    return element;
}

static void read_initializer(struct reader *reader, uint32_t element, struct region *region)
{
    const bool is_list = take(reader, '{');
    uint64_t offset = 0;
    do {
        const uint64_t value = read_number(reader, element * 8);
        if (offset + element > region->bytes)
            refuse_text(reader, "too many values");
        memcpy(region->data + offset, &value, element);
        offset += element;
    } while (is_list && take(reader, ','));
    if (is_list)
        expect(reader, '}');
}

static void add_variable(struct program *program, struct reader *reader, enum space space)
{
    struct variable variable = {.space = space};
    const uint32_t element = read_variable(reader, &variable);
    struct region *region = space == SPACE_SHARED ? NULL : add_region(REGION_VARIABLE, program->owner, variable.bytes);
    variable.address = region ? region->address : 0;
    program->variables = make_room(program->variables, program->variable_count, sizeof variable);
    program->variables[program->variable_count++] = variable;
    if (region && take(reader, '='))
        read_initializer(reader, element, region);
    expect(reader, ';');
}

static void read_parameters(struct kernel *kernel, struct reader *reader)
{
    if (!take(reader, '(') || take(reader, ')'))
        return;
    do {
        if (!word_is(read_word(reader), ".param") || kernel->parameter_count == MAX_PARAMETERS)
            refuse_text(reader, "unknown kind of parameter, or too many");
        struct variable parameter = {.space = SPACE_PARAM};
        read_variable(reader, &parameter);
        parameter.address = round_up(kernel->parameter_bytes, parameter.alignment);
        kernel->parameter_bytes = (uint32_t)(parameter.address + parameter.bytes);
        kernel->parameters = make_room(kernel->parameters, kernel->parameter_count, sizeof parameter);
        kernel->parameters[kernel->parameter_count++] = parameter;
    } while (take(reader, ','));
    expect(reader, ')');
}

static void add_kernel(struct program *program, struct reader *reader)
{
    program->kernels = make_room(program->kernels, program->kernel_count, sizeof *program->kernels);
    struct kernel *kernel = &program->kernels[program->kernel_count++];
    *kernel = (struct kernel){.program = program, .max_threads = 1024};
    kernel->name = read_word(reader);
    read_parameters(kernel, reader);
    while (peek(reader) == '.') {
        const struct word directive = read_word(reader);
        uint64_t product = read_number(reader, 0);
        while (take(reader, ','))
            product *= read_number(reader, 0);
        if (word_is(directive, ".maxntid"))
            kernel->max_threads = (uint32_t)product;
        else if (!word_is(directive, ".minnctapersm") && !word_is(directive, ".maxnreg"))
            refuse_text(reader, "unknown directive");
    }
    kernel->body = reader->at;
    skip_braces(reader);
}

static void read_item(struct program *program, struct reader *reader)
{
    const struct word word = read_word(reader);
    if (word_is(word, ".version")) {
        struct word number = read_word(reader);
        const struct word major = split_word(&number, '.');
        program->version = (uint32_t)(strtoul(major.start, NULL, 10) * 10 + strtoul(number.start, NULL, 10));
    } else if (word_is(word, ".target")) {
        struct word name = read_word(reader);
        split_word(&name, '_');
        program->target = (uint32_t)strtoul(name.start, NULL, 10);
    } else if (word_is(word, ".address_size")) {
        if (read_number(reader, 0) != 64)
            refuse_text(reader, "addresses must have 64 bits");
    } else if (word_is(word, ".file")) {
        skip_line(reader);
    } else if (word_is(word, ".section")) {
        read_word(reader);
        skip_braces(reader);
    } else if (word_is(word, ".global") || word_is(word, ".const")) {
        add_variable(program, reader, SPACE_GLOBAL);
    } else if (word_is(word, ".shared")) {
        add_variable(program, reader, SPACE_SHARED);
    } else if (word_is(word, ".entry")) {
        add_kernel(program, reader);
    } else if (word_is(word, ".func")) {
        refuse_text(reader, "functions that are not inlined are not emulated");
    } else if (!word_is(word, ".visible") && !word_is(word, ".weak") && !word_is(word, ".extern")) {
        refuse_text(reader, "unknown directive");
    }
}

bool read_program(struct program *program, struct trouble *trouble)
{
    if (setjmp(trouble->escape))
        return false;
    struct reader reader = {program->text, program->text, trouble};
    while (peek(&reader))
        read_item(program, &reader);
    if (!program->version || !program->target)
        refuse_text(&reader, "no version or no target");
    return true;
}

void free_program(struct program *program)
{
    for (uint32_t i = 0; i < program->variable_count; i++)
        if (program->variables[i].space == SPACE_GLOBAL)
            remove_region(region_at(program->variables[i].address));
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        free(program->kernels[i].parameters);
        free(program->kernels[i].code);
        free(program->kernels[i].tables);
        free(program->kernels[i].constants);
    }
    free(program->variables);
    free(program->kernels);
    free(program->text);
}
