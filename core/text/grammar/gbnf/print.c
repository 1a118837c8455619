#include "text/grammar/gbnf/print.h"

#include "sdk/os/memory.h"
#include "text/grammar/terms/build.h"

/* Deeper terms get a rule of their own, as do those that are used twice. */
#define MOST_INLINE_DEPTH 8

struct printer {
    struct terms *terms;
    const char *name;
    tenon_bytes *gbnf;
    uint8_t *uses; /* of each term, counted up to 2 */
    bool *has_rule;
    tenon_bytes queue; /* of term_id */
};

static void print_character(tenon_bytes *gbnf, uint32_t code, bool is_in_class)
{
    const bool is_sign = is_in_class ? code == ']' || code == '[' || code == '^' || code == '-' : code == '"';
    if (code < ' ' || code > '~')
        tenon_bytes_print(gbnf, code <= 0xFF ? "\\x%02X" : code <= 0xFFFF ? "\\u%04X" : "\\U%08X", code);
    else if (is_sign || code == '\\')
        tenon_bytes_append(gbnf, (char[]){'\\', (char)code}, 2);
    else
        tenon_bytes_append(gbnf, &(char){(char)code}, 1);
}

static void print_set(const struct printer *printer, term_id set)
{
    tenon_bytes_append_string(printer->gbnf, " [");
    while (set != NOTHING) {
        const struct term *range = &printer->terms->all[term_next_choice(printer->terms, &set)];
        print_character(printer->gbnf, range->low, true);
        if (range->high > range->low) {
            tenon_bytes_append_string(printer->gbnf, "-");
            print_character(printer->gbnf, range->high, true);
        }
    }
    tenon_bytes_append_string(printer->gbnf, "]");
}

static bool is_character(const struct term *term)
{
    return term->kind == TERM_RANGE && term->low == term->high && term->low <= LAST_CHARACTER;
}

static void print_body(struct printer *printer, term_id id, uint32_t depth);

static void print_item(struct printer *printer, term_id id, uint32_t depth)
{
    const struct term *term = &printer->terms->all[id];
    const bool is_simple = term->kind == TERM_NOTHING || term->kind == TERM_EMPTY || term->kind == TERM_RANGE;
    if (!is_simple && (term->kind == TERM_RULE || printer->uses[id] > 1 || depth == MOST_INLINE_DEPTH)) {
        tenon_bytes_print(printer->gbnf, " %s--%u", printer->name, id);
        if (!printer->has_rule[id])
            terms_append(printer->terms, &printer->queue, &id, sizeof id);
        printer->has_rule[id] = true;
        return;
    }
    const bool is_group = term->kind != TERM_REPEAT && !is_simple && !term_is_set(printer->terms, id);
    tenon_bytes_append_string(printer->gbnf, is_group ? " (" : "");
    print_body(printer, id, depth + 1);
    tenon_bytes_append_string(printer->gbnf, is_group ? " )" : "");
}

static void print_sequence(struct printer *printer, term_id rest, uint32_t depth)
{
    const struct term *all = printer->terms->all;
    bool is_in_literal = false;
    for (bool is_first = true; rest != NOTHING; is_first = false) {
        const bool goes_on = all[rest].kind == TERM_PAIR && (is_first || printer->uses[rest] == 1);
        const term_id item = goes_on ? all[rest].left : rest;
        rest = goes_on ? all[rest].right : NOTHING;
        if (is_character(&all[item]) != is_in_literal)
            tenon_bytes_append_string(printer->gbnf, is_in_literal ? "\"" : " \"");
        is_in_literal = is_character(&all[item]);
        if (is_in_literal)
            print_character(printer->gbnf, all[item].low, false);
        else
            print_item(printer, item, depth);
    }
    tenon_bytes_append_string(printer->gbnf, is_in_literal ? "\"" : "");
}

static void print_body(struct printer *printer, term_id id, uint32_t depth)
{
    const struct term *term = &printer->terms->all[id];
    tenon_bytes *gbnf = printer->gbnf;
    if (term->kind == TERM_PAIR || is_character(term)) {
        print_sequence(printer, id, depth);
    } else if (term_is_set(printer->terms, id)) {
        print_set(printer, id);
    } else if (term->kind == TERM_RANGE) {
        const uint32_t base = term->low >= SPECIAL_TOKEN_SYMBOLS ? SPECIAL_TOKEN_SYMBOLS : TEXT_TOKEN_SYMBOLS;
        tenon_bytes_print(gbnf, " <[%u]>", term->low - base);
    } else if (term->kind == TERM_REPEAT) {
        print_item(printer, term->left, depth);
        if (term->high == UNBOUNDED)
            tenon_bytes_print(gbnf, "{%u,}", term->low);
        else
            tenon_bytes_print(gbnf, "{%u,%u}", term->low, term->high);
    } else if (term->kind == TERM_CHOICE) {
        while (id != NOTHING && gbnf->length <= MOST_GRAMMAR_BYTES) {
            print_item(printer, term_next_choice(printer->terms, &id), depth);
            tenon_bytes_append_string(gbnf, id != NOTHING ? " |" : "");
        }
    } else if (term->kind == TERM_BOTH) {
        print_item(printer, term->left, depth);
        tenon_bytes_append_string(gbnf, " &");
        print_item(printer, term->right, depth);
    } else if (term->kind == TERM_RULE) {
        print_item(printer, rule_body(printer->terms, term->low), depth);
    } else {
        tenon_bytes_append_string(gbnf, " \"\"");
    }
}

/* The next in the queue, or NOTHING. */
static term_id take(const struct printer *printer, size_t *taken)
{
    if (*taken == printer->queue.length / sizeof(term_id) || printer->terms->status != TENON_OK)
        return NOTHING;
    return ((const term_id *)printer->queue.data)[(*taken)++];
}

static void count_use(struct printer *printer, term_id id)
{
    if (id != NOTHING && printer->uses[id] < 2 && printer->uses[id]++ == 0)
        terms_append(printer->terms, &printer->queue, &id, sizeof id);
}

static void count_uses(struct printer *printer, term_id root)
{
    struct terms *terms = printer->terms;
    size_t taken = 0;
    count_use(printer, root);
    for (term_id id = take(printer, &taken); id != NOTHING; id = take(printer, &taken)) {
        const struct term *term = &terms->all[id];
        if (term->kind == TERM_CHOICE) {
            while (id != NOTHING && terms_spend(terms, 1))
                count_use(printer, term_next_choice(terms, &id));
        } else {
            count_use(printer, term->kind == TERM_RULE ? rule_body(terms, term->low) : term->left);
            count_use(printer, term->right);
        }
    }
    tenon_bytes_truncate(&printer->queue, 0);
}

static void print_rules(struct printer *printer, term_id root)
{
    tenon_bytes *gbnf = printer->gbnf;
    size_t taken = 0;
    tenon_bytes_print(gbnf, "%s ::=", printer->name);
    print_item(printer, root, 0);
    for (term_id id = take(printer, &taken); id != NOTHING && gbnf->length <= MOST_GRAMMAR_BYTES;
         id = take(printer, &taken)) {
        tenon_bytes_print(gbnf, "\n%s--%u ::=", printer->name, id);
        print_body(printer, id, 0);
    }
    if (!tenon_bytes_append_string(gbnf, "\n"))
        terms_fail_memory(printer->terms);
    if (gbnf->length > MOST_GRAMMAR_BYTES)
        terms_fail(printer->terms, TENON_ERR_LIMIT, "simplify the schema", "the grammar would have more than %d bytes",
                   MOST_GRAMMAR_BYTES);
}

void terms_print(struct terms *terms, term_id root, const char *name, tenon_bytes *gbnf)
{
    const size_t start = gbnf->length;
    struct printer printer = {.terms = terms, .name = name, .gbnf = gbnf};
    printer.uses = terms_allocate(terms, terms->count, sizeof *printer.uses);
    printer.has_rule = terms_allocate(terms, terms->count, sizeof *printer.has_rule);
    if (terms->status == TENON_OK)
        count_uses(&printer, root);
    if (terms->status == TENON_OK)
        print_rules(&printer, root);
    if (terms->status != TENON_OK)
        tenon_bytes_truncate(gbnf, start);
    tenon_free(printer.uses);
    tenon_free(printer.has_rule);
    tenon_bytes_free(&printer.queue);
}
