/* The statements of a kernel's body. */
#include "ptx/decoder.h"

#include "ptx/forms.h"

#include <stdlib.h>
#include <string.h>

static void add_label(struct labels *labels, struct word name, uint32_t position, uint32_t count)
{
    labels->items = make_room(labels->items, labels->count, sizeof *labels->items);
    labels->items[labels->count++] = (struct label){name, position, count};
}

static void add_operand(struct decoder *decoder, struct instruction *in)
{
    if (in->operand_count == MAX_OPERANDS)
        refuse_text(&decoder->reader, "too many operands");
    const unsigned real_bits = in->modes.type_count ? in->modes.types[in->modes.type_count - 1].bits : 32;
    in->operands[in->operand_count++] = read_operand(decoder, real_bits);
}

static void read_operands(struct decoder *decoder, struct instruction *in)
{
    struct reader *reader = &decoder->reader;
    unsigned addresses = 0;
    do {
        const bool is_first = !in->operand_count;
        if (addresses < 2 && take(reader, '[')) {
            add_operand(decoder, in);
            in->displacements[addresses++] = take(reader, '+') ? (int64_t)read_number(reader, 0) : 0;
            expect(reader, ']');
            continue;
        }
        const bool is_vector = take(reader, '{');
        do
            add_operand(decoder, in);
        while (is_vector && take(reader, ','));
        if (is_vector)
            expect(reader, '}');
        if (is_first)
            in->result_count = in->operand_count;
        if (is_first && in->kind == KIND_COLLECTIVE && take(reader, '|'))
            in->second_result = read_operand(decoder, 0);
    } while (take(reader, ','));
}

static struct instruction blank_instruction(struct decoder *decoder, struct word mnemonic)
{
    uint32_t hash = 0;
    for (int i = 0; i < mnemonic.length; i++)
        hash = hash * 31 + (uint8_t)mnemonic.start[i];
    hash %= REMEMBERED_FORMS;
    if (!same_words(decoder->remembered[hash].mnemonic, mnemonic)) {
        if (!match_form(mnemonic, &decoder->remembered[hash].blank))
            refuse_text(&decoder->reader, "unknown instruction");
        decoder->remembered[hash].mnemonic = mnemonic;
    }
    return decoder->remembered[hash].blank;
}

static void append(struct kernel *kernel, const struct instruction *in)
{
    kernel->code = make_room(kernel->code, kernel->length, sizeof *in);
    kernel->code[kernel->length++] = *in;
}

static void read_instruction(struct decoder *decoder, struct word mnemonic, uint32_t guard, bool negated)
{
    struct reader *reader = &decoder->reader;
    struct instruction in = blank_instruction(decoder, mnemonic);
    in.text = mnemonic.start;
    in.guard = guard;
    in.guard_negated = negated;
    if (in.kind == KIND_TABLE_BRANCH) {
        add_operand(decoder, &in);
        expect(reader, ',');
    }
    if (in.kind == KIND_BRANCH || in.kind == KIND_TABLE_BRANCH)
        add_label(&decoder->branches, read_word(reader), decoder->kernel->length, 0);
    else if (peek(reader) != ';')
        read_operands(decoder, &in);
    expect(reader, ';');

    /* Only the braces tell packing from a plain move. */
    if (strncmp(mnemonic.start, "mov.", 4) == 0 && in.operand_count > 2) {
        const struct word name = in.result_count > 1 ? (struct word){"unpack", 6} : (struct word){"pack", 4};
        const struct instruction meant = blank_instruction(decoder, name);
        in.kind = meant.kind;
        in.execute = meant.execute;
    }
    append(decoder->kernel, &in);
}

static void read_label(struct decoder *decoder, struct word name)
{
    struct reader *reader = &decoder->reader;
    static const char table[] = ".branchtargets";
    if (peek(reader) != '.' || strncmp(reader->at, table, sizeof table - 1) != 0) {
        add_label(&decoder->definitions, name, decoder->kernel->length, 0);
        return;
    }
    read_word(reader);
    const uint32_t first = decoder->entries.count;
    do
        add_label(&decoder->entries, read_word(reader), 0, 0);
    while (take(reader, ','));
    expect(reader, ';');
    add_label(&decoder->definitions, name, first, decoder->entries.count - first);
}

static void read_directive(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;
    if (strncmp(reader->at, ".reg", 4) == 0) { /* inline assembly leaves out the space after it */
        reader->at += 4;
        declare_registers(decoder);
        return;
    }
    const struct word word = read_word(reader);
    if (word_is(word, ".shared"))
        declare_variable(decoder, SPACE_SHARED);
    else if (word_is(word, ".local"))
        declare_variable(decoder, SPACE_LOCAL);
    else if (word_is(word, ".pragma") || word_is(word, ".loc"))
        skip_line(reader);
    else
        refuse_text(reader, "unknown directive");
}

static void read_statement(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;
    if (take(reader, '{')) {
        decoder->depth++;
    } else if (take(reader, '}')) {
        close_scope(decoder);
    } else if (peek(reader) == '.') {
        read_directive(decoder);
    } else if (take(reader, '@')) {
        const bool negated = take(reader, '!');
        const uint32_t guard = read_operand(decoder, 0);
        read_instruction(decoder, read_word(reader), guard, negated);
    } else {
        const struct word word = read_word(reader);
        if (take(reader, ':'))
            read_label(decoder, word);
        else
            read_instruction(decoder, word, SLOT_SINK, false);
    }
}

static int compare_labels(const void *one, const void *other)
{
    const struct word a = ((const struct label *)one)->name;
    const struct word b = ((const struct label *)other)->name;
    return a.length != b.length ? a.length - b.length : memcmp(a.start, b.start, (size_t)a.length);
}

static const struct label *definition_of(struct decoder *decoder, const struct label *use)
{
    const struct labels *all = &decoder->definitions;
    const struct label *found = all->count ? bsearch(use, all->items, all->count, sizeof *use, compare_labels) : NULL;
    decoder->reader.at = use->name.start;
    if (!found)
        refuse_text(&decoder->reader, "unknown label");
    return found;
}

static void resolve_labels(struct decoder *decoder)
{
    struct labels *all = &decoder->definitions;
    if (all->count)
        qsort(all->items, all->count, sizeof *all->items, compare_labels);
    for (uint32_t i = 1; i < all->count; i++) {
        decoder->reader.at = all->items[i].name.start;
        if (compare_labels(&all->items[i - 1], &all->items[i]) == 0)
            refuse_text(&decoder->reader, "a label is defined twice");
    }
    struct kernel *kernel = decoder->kernel;
    for (uint32_t i = 0; i < decoder->branches.count; i++) {
        const struct label *label = definition_of(decoder, &decoder->branches.items[i]);
        kernel->code[decoder->branches.items[i].position].target = label->position;
        kernel->code[decoder->branches.items[i].position].target_count = label->count;
    }
    kernel->tables = obtain(decoder->entries.count * sizeof *kernel->tables);
    for (uint32_t i = 0; i < decoder->entries.count; i++)
        kernel->tables[i] = definition_of(decoder, &decoder->entries.items[i])->position;
}

static void spread_constants(struct decoder *decoder)
{
    struct kernel *kernel = decoder->kernel;
    kernel->static_shared = (uint32_t)round_up(kernel->static_shared, decoder->dynamic_alignment);
    kernel->local_bytes = (uint32_t)round_up(kernel->local_bytes, 16);
    decoder->constants[0] = SHARED_START + kernel->static_shared;
    kernel->constants = obtain(2 * sizeof(struct slot) * decoder->constant_count);
    for (size_t i = 0; i < decoder->constant_count; i++) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            kernel->constants[2 * i].lane[lane] = (uint32_t)decoder->constants[i];
            kernel->constants[2 * i + 1].lane[lane] = (uint32_t)(decoder->constants[i] >> 32);
        }
    }
}

static bool decode_body(struct decoder *decoder)
{
    if (setjmp(decoder->reader.trouble->escape))
        return false;
    do
        read_statement(decoder);
    while (decoder->depth);
    append(decoder->kernel, &(struct instruction){.kind = KIND_EXIT, .text = decoder->reader.at});
    resolve_labels(decoder);
    assign_slots(decoder);
    spread_constants(decoder);
    return true;
}

bool decode_kernel(struct kernel *kernel, struct trouble *trouble)
{
    if (kernel->decoded)
        return true;
    kernel->length = kernel->static_shared = kernel->local_bytes = 0; /* an earlier try may have failed */
    free(kernel->tables);
    kernel->tables = NULL;

    struct decoder *decoder = obtain(sizeof *decoder);
    decoder->reader = (struct reader){kernel->program->text, kernel->body, trouble};
    decoder->kernel = kernel;
    decoder->constants = make_room(NULL, decoder->constant_count++, sizeof *decoder->constants);
    decoder->dynamic_alignment = 1;
    kernel->decoded = decode_body(decoder);
    free(decoder->declarations);
    free(decoder->registers);
    free(decoder->constants);
    free(decoder->definitions.items);
    free(decoder->branches.items);
    free(decoder->entries.items);
    free(decoder);
    return kernel->decoded;
}
