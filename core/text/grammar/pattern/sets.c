/* The parts of a pattern that match one character.
 *
 * Validators disagree on what \d, \s and \w hold beyond ASCII. So each allows what all agree on, and where it is
 * negated, excludes what any of them counts. */
#include <string.h>

#include <utf8proc.h>

#include "text/grammar/pattern/reader.h"

#define LAST_DIGIT 0x1FFFF
#define CHARACTERS_PER_STEP 4

static term_id set_of(struct terms *terms, const struct range *ranges, size_t count)
{
    const size_t mark = terms_mark(terms);
    for (size_t i = 0; i < count; i++)
        terms_push(terms, term_range(terms, ranges[i].low, ranges[i].high));
    return terms_pop_choice(terms, mark);
}

static bool is_in_category(uint32_t code, const char *name, size_t length)
{
    const char *category = utf8proc_category_string((utf8proc_int32_t)code);
    return category[0] == name[0] && (length == 1 || category[1] == name[1]);
}

/* `name` has one or two letters. */
static term_id category_set(struct terms *terms, const char *name, size_t length, uint32_t last)
{
    if (!terms_spend(terms, last / CHARACTERS_PER_STEP))
        return NOTHING;
    const size_t mark = terms_mark(terms);
    for (uint32_t code = 0; code <= last; code++) {
        const uint32_t first = code;
        while (code <= last && is_in_category(code, name, length))
            code++;
        if (code > first)
            terms_push(terms, term_range(terms, first, code - 1));
    }
    return terms_pop_choice(terms, mark);
}

static term_id read_category(struct scanner *scanner)
{
    const bool is_open = scanner_take(scanner, "{");
    const char *name = scanner->text + scanner->at;
    const size_t length = scan_name(scanner);
    const bool is_short = is_open && (length == 1 || length == 2) && scanner_take(scanner, "}");
    const term_id set = is_short ? category_set(scanner->terms, name, length, LAST_CHARACTER) : NOTHING;
    if (set == NOTHING)
        return pattern_fail(scanner, TENON_ERR_UNSUPPORTED, "only general categories, such as \\p{Lu}, are known");
    return set;
}

static term_id shorthand_set(struct terms *terms, char letter, bool is_excluded)
{
    static const struct range word[] = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
    static const struct range space[] = {{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},
                                         {0x1680, 0x1680}, {0x2000, 0x200A}, {0x2028, 0x2029},
                                         {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}};
    static const struct range disputed_space[] = {{0x1C, 0x1F}, {0x85, 0x85}, {0xFEFF, 0xFEFF}};
    if (letter == 'd')
        return is_excluded ? category_set(terms, "Nd", 2, LAST_DIGIT) : term_range(terms, '0', '9');
    if (letter == 'w')
        return term_either(terms, set_of(terms, word, TENON_COUNT(word)),
                           is_excluded ? term_range(terms, 0x80, LAST_CHARACTER) : NOTHING);
    return term_either(terms, set_of(terms, space, TENON_COUNT(space)),
                       is_excluded ? set_of(terms, disputed_space, TENON_COUNT(disputed_space)) : NOTHING);
}

/* False if no escape for a whole set comes next. */
static bool read_shorthand(struct scanner *scanner, bool is_excluded, term_id *set)
{
    if (scanner_peek(scanner) != '\\' || scanner->at + 1 == scanner->length)
        return false;
    const char letter = scanner->text[scanner->at + 1];
    const char lower = (char)(letter | 0x20);
    if (!strchr("dswp", lower))
        return false;
    scanner->at += 2;
    const bool is_negated = letter != lower;
    *set = lower == 'p' ? read_category(scanner) : shorthand_set(scanner->terms, lower, is_excluded != is_negated);
    if (is_negated)
        *set = set_complement(scanner->terms, *set);
    return true;
}

static uint32_t read_hex(struct scanner *scanner, size_t digits)
{
    uint32_t code = 0;
    if (!character_read_hex(scanner->text, scanner->length, &scanner->at, digits, &code) || code > LAST_CHARACTER)
        return pattern_fail(scanner, TENON_ERR_INVALID, "an escape gives no character's number");
    return code;
}

static uint32_t read_unicode_escape(struct scanner *scanner)
{
    if (scanner_take(scanner, "{")) {
        struct scanner ahead = *scanner;
        const size_t digits = scan_name(&ahead);
        const uint32_t code = read_hex(scanner, digits >= 1 && digits <= 8 ? digits : 1);
        return scanner_take(scanner, "}") ? code : pattern_fail(scanner, TENON_ERR_INVALID, "a \\u{ is not closed");
    }
    const uint32_t code = read_hex(scanner, 4);
    struct scanner ahead = *scanner;
    if (code >> 10 != 0xD800 >> 10 || !scanner_take(&ahead, "\\u") || scanner_peek(&ahead) == '{')
        return code;
    const uint32_t second = read_hex(&ahead, 4);
    if (second >> 10 != 0xDC00 >> 10)
        return code;
    *scanner = ahead;
    return 0x10000 + ((code & 0x3FF) << 10 | (second & 0x3FF));
}

static uint32_t read_plain(struct scanner *scanner)
{
    struct character character = {0};
    if (scanner->at == scanner->length)
        return pattern_fail(scanner, TENON_ERR_INVALID, "a class or an escape is unfinished");
    if (!character_read(scanner->text, scanner->length, &scanner->at, &character) || character.missing > 0)
        return pattern_fail(scanner, TENON_ERR_INVALID, "invalid UTF-8");
    return character.code;
}

static uint32_t read_character(struct scanner *scanner, bool is_in_class)
{
    static const char controls[] = "tnvfr"; /* in the order of their codes */
    if (!scanner_take(scanner, "\\"))
        return read_plain(scanner);
    const uint32_t code = read_plain(scanner);
    const char *control = code < 0x80 ? memchr(controls, (int)code, sizeof controls - 1) : NULL;
    if (control)
        return '\t' + (uint32_t)(control - controls);
    if (code == 'x' || code == 'u')
        return code == 'x' ? read_hex(scanner, 2) : read_unicode_escape(scanner);
    if (code == 'b' && is_in_class)
        return '\b';
    if (code == '0' && (scanner_peek(scanner) < '0' || scanner_peek(scanner) > '9'))
        return 0;
    if ((code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z'))
        return pattern_fail(scanner, TENON_ERR_UNSUPPORTED,
                            "a back reference, a word boundary or an unknown escape cannot be enforced");
    return code;
}

static term_id read_class_member(struct scanner *scanner, bool is_excluded)
{
    struct terms *terms = scanner->terms;
    term_id set = NOTHING;
    if (read_shorthand(scanner, is_excluded, &set))
        return set;
    const uint32_t low = read_character(scanner, true);
    struct scanner ahead = *scanner;
    if (!scanner_take(&ahead, "-") || scanner_peek(&ahead) == ']' || read_shorthand(&ahead, is_excluded, &set))
        return term_symbol(terms, low);
    *scanner = ahead;
    const uint32_t high = read_character(scanner, true);
    if (high < low)
        return pattern_fail(scanner, TENON_ERR_INVALID, "a range runs backwards");
    return term_range(terms, low, high);
}

term_id pattern_read_set(struct scanner *scanner)
{
    static const struct range line_breaks[] = {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}};
    struct terms *terms = scanner->terms;
    term_id set = NOTHING;
    if (scanner_take(scanner, "."))
        return set_complement(terms, set_of(terms, line_breaks, TENON_COUNT(line_breaks)));
    if (read_shorthand(scanner, false, &set))
        return set;
    if (!scanner_take(scanner, "["))
        return term_symbol(terms, read_character(scanner, false));

    const bool is_negated = scanner_take(scanner, "^");
    const size_t mark = terms_mark(terms);
    while (terms->status == TENON_OK && !scanner_take(scanner, "]"))
        terms_push(terms, read_class_member(scanner, is_negated));
    set = terms_pop_choice(terms, mark);
    return is_negated ? set_complement(terms, set) : set;
}
