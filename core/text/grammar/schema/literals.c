/* Writing the values that a const or an enum lists. */
#include <stdlib.h>

#include "text/grammar/schema/numerals.h"
#include "text/grammar/schema/syntax.h"
#include "text/grammar/terms/automaton.h"

static term_id write_items(struct converter *converter, const json_t *array)
{
    struct terms *terms = &converter->terms;
    const size_t mark = terms_mark(terms);
    for (size_t i = 0; i < json_array_size(array) && converter_ok(converter); i++) {
        terms_push(terms, i > 0 ? syntax_separator(converter, AS_VALUE) : EMPTY);
        terms_push(terms, write_literal(converter, json_array_get(array, i), AS_VALUE));
    }
    const term_id items = terms_pop_sequence(terms, mark);
    return syntax_enclose(converter, "[]", items == EMPTY ? NOTHING : items, items == EMPTY, AS_VALUE);
}

static term_id write_members(struct converter *converter, json_t *object, enum setting setting)
{
    struct terms *terms = &converter->terms;
    struct key *keys = converter_allocate(converter, json_object_size(object) + 1, sizeof *keys);
    if (!keys)
        return NOTHING;
    size_t count = 0;
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry))
        keys[count++] = key_of_entry(entry);
    if (converter->syntax.sorted_keys)
        qsort(keys, count, sizeof *keys, syntax_compare_keys);

    const size_t mark = terms_mark(terms);
    for (size_t i = 0; i < count && converter_ok(converter); i++) {
        const term_id value =
            write_literal(converter, json_object_getn(object, keys[i].text, keys[i].length), setting_inside(setting));
        terms_push(terms, i > 0 ? syntax_separator(converter, setting) : EMPTY);
        terms_push(terms, syntax_member(converter, syntax_key(converter, keys[i], setting), value, setting));
    }
    const term_id members = terms_pop_sequence(terms, mark);
    return syntax_enclose(converter, "{}", count > 0 ? members : NOTHING, count == 0, setting);
}

static term_id write_scalar(struct terms *terms, const json_t *value)
{
    char text[48];
    const size_t precision = json_is_real(value) ? (size_t)real_precision(json_real_value(value)) : 0;
    const size_t length = json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(precision));
    return length > 0 && length <= sizeof text ? term_text(terms, text, length) : terms_fail_memory(terms);
}

term_id write_literal(struct converter *converter, const json_t *value, enum setting setting)
{
    struct terms *terms = &converter->terms;
    if (json_is_string(value))
        return syntax_string(converter, term_text(terms, json_string_value(value), json_string_length(value)),
                             ANY_LENGTH, setting);
    if (!json_is_array(value) && !json_is_object(value))
        return write_scalar(terms, value);
    if (!converter_enter(converter))
        return NOTHING;
    const term_id written =
        json_is_array(value) ? write_items(converter, value) : write_members(converter, (json_t *)value, setting);
    converter->depth--;
    return written;
}
