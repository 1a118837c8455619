#include "ptx/forms.h"

#include <float.h>
#include <string.h>

enum { MAX_PIECES = 16 };

static bool is_among(struct word word, struct word choices)
{
    while (choices.length)
        if (same_words(word, split_word(&choices, '|')))
            return true;
    return false;
}

static bool matches(const char *text, struct word mnemonic)
{
    struct word pattern = {text, (int)strlen(text)};
    if (!is_among(split_word(&mnemonic, '.'), split_word(&pattern, ' ')))
        return false;

    struct word required[MAX_PIECES];
    struct word optional[MAX_PIECES];
    unsigned required_count = 0;
    unsigned optional_count = 0;
    while (pattern.length) {
        const struct word piece = split_word(&pattern, ' ');
        if (piece.start[piece.length - 1] == '?')
            optional[optional_count++] = (struct word){piece.start, piece.length - 1};
        else
            required[required_count++] = piece;
    }

    unsigned next = 0;
    while (mnemonic.length) {
        const struct word modifier = split_word(&mnemonic, '.');
        if (next < required_count && is_among(modifier, required[next])) {
            next++;
            continue;
        }
        unsigned i = 0;
        while (i < optional_count && !is_among(modifier, optional[i]))
            i++;
        if (i == optional_count)
            return false;
        optional[i].length = 0;
    }
    return next == required_count;
}

struct meaning {
    const char *modifier;
    uint8_t value;
};

/* Leaves `*value` as it is if the modifier is not among them. */
static void look_up(const struct meaning *meanings, struct word modifier, uint8_t *value)
{
    for (; meanings->modifier; meanings++)
        if (word_is(modifier, meanings->modifier))
            *value = meanings->value;
}

static void apply_modifier(struct modes *modes, struct word modifier)
{
    static const struct meaning spaces[] = {{"global", SPACE_GLOBAL},
                                            {"shared", SPACE_SHARED},
                                            {"shared::cta", SPACE_SHARED},
                                            {"local", SPACE_LOCAL},
                                            {"param", SPACE_PARAM},
                                            {"const", SPACE_CONST},
                                            {NULL, 0}};
    static const struct meaning counts[] = {{"v2", 2}, {"v4", 4}, {"x2", 2}, {"x4", 4}, {NULL, 0}};
    static const struct meaning roundings[] = {
        {"rz", ROUND_TO_ZERO}, {"rzi", ROUND_TO_ZERO}, {"rm", ROUND_DOWN}, {"rmi", ROUND_DOWN},
        {"rp", ROUND_UP},      {"rpi", ROUND_UP},      {NULL, 0}};
    static const struct meaning relations[] = {{"eq", EQUAL},
                                               {"ne", LESS | GREATER},
                                               {"lt", LESS},
                                               {"le", LESS | EQUAL},
                                               {"gt", GREATER},
                                               {"ge", GREATER | EQUAL},
                                               {"equ", UNORDERED | EQUAL},
                                               {"neu", UNORDERED | LESS | GREATER},
                                               {"ltu", UNORDERED | LESS},
                                               {"leu", UNORDERED | LESS | EQUAL},
                                               {"gtu", UNORDERED | GREATER},
                                               {"geu", UNORDERED | GREATER | EQUAL},
                                               {"num", LESS | EQUAL | GREATER},
                                               {"nan", UNORDERED},
                                               {NULL, 0}};
    const struct type type = type_named(modifier);
    if (type.family != FAMILY_NONE)
        modes->types[modes->type_count++] = type; /* no pattern has more than four */
    look_up(spaces, modifier, &modes->space);
    look_up(counts, modifier, &modes->count);
    look_up(roundings, modifier, &modes->rounding);
    look_up(relations, modifier, &modes->relations);
    if (word_is(modifier, "ftz"))
        modes->flush_below = FLT_MIN;
}

static const struct form *find_form(struct word mnemonic)
{
    static const struct form *const tables[] = {integer_forms,    bit_forms,        real_forms,   half_forms,
                                                comparison_forms, conversion_forms, memory_forms, atomic_forms,
                                                async_forms,      collective_forms, matrix_forms, control_forms};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const struct form *form = tables[i]; form->pattern; form++)
            if (matches(form->pattern, mnemonic))
                return form;
    return NULL;
}

bool match_form(struct word mnemonic, struct instruction *in)
{
    const struct form *form = find_form(mnemonic);
    if (!form)
        return false;
    in->modes = (struct modes){.count = 1};
    split_word(&mnemonic, '.');
    while (mnemonic.length)
        apply_modifier(&in->modes, split_word(&mnemonic, '.'));
    in->compute = form->compute;
    in->execute = form->execute;
    in->kind = (uint8_t)(form->compute && in->modes.rounding != ROUND_NEAREST ? KIND_DIRECTED : form->kind);
    return true;
}
