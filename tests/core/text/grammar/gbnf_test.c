/* The syntax and meaning of GBNF. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "core/text/grammar/rig.h"
#include "support/random.h"

Test(gbnf, matches_what_it_says)
{
    static const struct {
        const char *gbnf, *match, *mismatch;
    } cases[] = {
        {"root ::= \"a\\n\\t\\r\\\\\\\"\\x41\\u00e9\\U0001F600\"", "a\n\t\r\\\"Aé😀", "a"},
        {"root ::= [a-cx\\]\\[-]+", "abcx][-", "d"},
        {"root ::= [^a-c漢] .", "字😀", "漢a"},
        {"root ::= \"a\"? \"b\"* \"c\"+", "bbc", "aac"},
        {"root ::= \"a\"{2} \"b\"{1,} \"c\"{ 1 , 2 } \"d\"{,1}", "aabbbccd", "aabccc"},
        {"root ::= (\"a\"?){3} \"b\"{0}", "a", "aaaa"},
        {"# first\r\nroot ::= # why\n  one |\n  ( two # or\n two )\none ::= \"#\"\ntwo::=[#2]\n", "2#", "2"},
        {"root ::= | \"a\" root \"b\"", "aaabbb", "aabbb"},
        {"root ::= \"a\" root \"b\" | \"a\" root \"c\" | \"\"", "aaabcb", "aaabc"},
        {"root ::= \"a\" endless | \"b\" []?\nendless ::= \"a\" endless", "b", "a"},
        {"root ::= .*", "\xF4\x8F\xBF\xBF\xED\x9F\xBF\xE0\xA0\x80", "\xED\xA0\x80"},
        {"root ::= \"b\" | .{3} & [ab]* \"a\"", "bba", "abb"},
        {"root ::= .*", "", "\xC0\x80"},
        {"root ::= .*", "é", "\xF4\x90\x80\x80"},
        {"root ::= .*", "漢", "\xE6\xBC"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        cr_expect(matches(cases[i].gbnf, cases[i].match), "%s", cases[i].gbnf);
        cr_expect_not(matches(cases[i].gbnf, cases[i].mismatch), "%s", cases[i].gbnf);
    }
}

Test(gbnf, faults_give_line_and_column)
{
    static const char *const cases[][2] = {
        {"", "no rule \"root\""},
        {"root ::= a\n\na ::= \"é\" b", "line 3, column 11*\"b\" is not defined"},
        {"root ::= \"a\"\nroot ::= \"b\"", "line 2, column 1*defined twice"},
        {"root ::= \"a", "line 1, column 10*not closed"},
        {"root ::= [a-", "column 10*not closed"},
        {"root ::= (\"a\"\nb ::= \"\"", "line 1, column 10*not closed"},
        {"root ::= \"a\")", "column 13*expected a rule"},
        {"root = \"a\"", "column 6*expected a rule"},
        {"root ::= \"\\q\"", "column 11*unknown escape"},
        {"root ::= \"\\", "column 11*unknown escape"},
        {"root ::= \"\\u12\"", "4 hexadecimal digits"},
        {"root ::= \"\\uD800\"", "surrogate"},
        {"root ::= \"\\U00110000\"", "U+10FFFF"},
        {"root ::= \"\xFF\"", "invalid UTF-8"},
        {"root ::= [z-a]", "backwards"},
        {"root ::= \"a\"{3,2}", "column 13*{m,n}"},
        {"root ::= * \"a\"", "column 10*expected a name"},
        {"root ::= <nope>", "no token <nope>"},
        {"root ::= <[3000]>", "no token <[3000]>"},
        {"root ::= !\"a\"", "expected a token"},
        {"root ::= \"a\" root", "\"root\" matches no finite text"},
        {"root ::= sum\nsum ::= \"-\"? sum \"+\" | \"1\"", "line 2, column 1*\"sum\" is left-recursive"},
        {"root ::= a\na ::= b* \"x\"\nb ::= a | \"y\"", "left-recursive"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        assert_grammar_refused(cases[i][0], TENON_ERR_INVALID, cases[i][1]);
}

Test(gbnf, named_tokens_match_only_where_named)
{
    struct grammar *grammar = make_grammar("root ::= <think> !</think>* <[259]> .* <b>");
    cr_assert(allows(grammar, THINK) && !allows(grammar, '<'));
    take(grammar, THINK);
    cr_assert(allows(grammar, BOLD) && allows(grammar, QUOTE) && allows(grammar, 0xE6));
    cr_assert_not(allows(grammar, THINK) || allows(grammar, CONTROL) || allows(grammar, STOP) || allows(grammar, 0x80));
    take(grammar, 0xC3);
    cr_assert_not(allows(grammar, END_THINK) || allows(grammar, 'a'));
    take(grammar, 0xA9);
    take(grammar, END_THINK);
    cr_assert_not(allows(grammar, END_THINK));
    cr_assert(take_text(grammar, "<b>") && !grammar_may_end(grammar));
    take(grammar, BOLD);
    cr_assert(allows(grammar, STOP) && allows(grammar, 'a'));
    take(grammar, STOP);
    cr_assert(grammar_may_end(grammar) && !allows(grammar, 'a'));
    grammar_free(grammar);
}

Test(gbnf, writes_literals_and_markup)
{
    tenon_bytes gbnf = {0};
    tenon_bytes_append_string(&gbnf, "root ::=");
    gbnf_append_literal(&gbnf, "\"\\\né<think>", 12);
    gbnf_append_markup(&gbnf, test_index(), "  <b><|start|>x", 15);
    struct grammar *grammar = make_grammar(gbnf.data);
    cr_assert(take_text(grammar, "\"\\\né<think>  <b>") && !allows(grammar, '<'));
    take(grammar, CONTROL);
    cr_assert(take_text(grammar, "x") && grammar_may_end(grammar));
    grammar_free(grammar);
    tenon_bytes_free(&gbnf);
}

Test(gbnf, embeds_grammars_without_clashes)
{
    static const char first[] = "root ::= x \"root\"\nx ::= [x] # x";
    static const char second[] = "x ::= \"2\"\nroot ::= x root?";
    tenon_bytes gbnf = {0};
    tenon_fault fault;
    assert_ok(gbnf_define_embedded(&gbnf, "a", NULL, first, strlen(first), &fault), &fault);
    assert_ok(gbnf_define_embedded(&gbnf, "b", NULL, second, strlen(second), &fault), &fault);
    assert_refused(gbnf_define_embedded(&gbnf, "c", NULL, "\nroot ::= a", 11, &fault), &fault, TENON_ERR_INVALID,
                   "line 2, column 10");
    tenon_bytes_append_string(&gbnf, "root ::= a b");
    cr_assert(matches(gbnf.data, "xroot22") && !matches(gbnf.data, "2root2"));
    tenon_bytes_free(&gbnf);
}

/* Number `number` of the texts over "abc", shortest first. */
static void nth_text(uint32_t number, char *text)
{
    for (; number > 0; number = (number - 1) / 3)
        *text++ = (char)('a' + (number - 1) % 3);
    *text = '\0';
}

Test(gbnf, text_without_agrees_with_strstr)
{
    tenon_bytes gbnf = {0};
    tenon_fault fault;
    assert_ok(gbnf_define_text_without(&gbnf, "root", (const char *[]){"abab", "bac", "cc"}, 3, &fault), &fault);
    for (uint32_t number = 0; number < 1093; number++) {
        char text[8];
        nth_text(number, text);
        if (matches(gbnf.data, text) == (strstr(text, "abab") || strstr(text, "bac") || strstr(text, "cc")))
            cr_assert_fail("%s", text);
    }
    cr_assert(matches(gbnf.data, "é\n😀"));
    tenon_bytes_free(&gbnf);
}

struct twins {
    tenon_bytes gbnf, pattern;
    uint64_t seed;
};

static void write_both(struct twins *twins, const char *gbnf, const char *pattern)
{
    tenon_bytes_append_string(&twins->gbnf, gbnf);
    tenon_bytes_append_string(&twins->pattern, pattern);
}

static void write_random(struct twins *twins, int depth)
{
    static const char *const leaves[][2] = {{"\"a\"", "a"}, {"\"b\"", "b"},          {"[^a]", "[^a]"},
                                            {"\"\"", ""},   {"\"c\" root", "c(?1)"}, {"\"ab\"", "ab"}};
    static const char *const endings[] = {")", ")", ")", ")?", ")*", ")+", "){2}", "){1,3}", "){2,}"};
    write_both(twins, " (", "(?:");
    if (depth == 0 || random_below(&twins->seed, 4) == 0) {
        const uint32_t leaf = random_below(&twins->seed, TENON_COUNT(leaves));
        write_both(twins, leaves[leaf][0], leaves[leaf][1]);
    } else {
        write_random(twins, depth - 1);
        if (random_below(&twins->seed, 2))
            write_both(twins, "|", "|");
        write_random(twins, depth - 1);
    }
    const char *ending = endings[random_below(&twins->seed, TENON_COUNT(endings))];
    write_both(twins, ending, ending);
}

Test(gbnf, random_recursive_grammars_agree_with_pcre2)
{
    int outcomes[2] = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct twins twins = {.seed = seed};
        write_both(&twins, "root ::= \"b\" |", "(*LIMIT_MATCH=3000)^(b|");
        write_random(&twins, 3);
        write_both(&twins, "", ")$");
        pcre2_code *code =
            pcre2_compile((PCRE2_SPTR)twins.pattern.data, twins.pattern.length, 0, &(int){0}, &(PCRE2_SIZE){0}, NULL);
        pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
        for (uint32_t number = 0; number < 121; number++) {
            char text[8];
            nth_text(number, text);
            const int result = pcre2_match(code, (PCRE2_SPTR)text, strlen(text), 0, 0, match, NULL);
            if (result == PCRE2_ERROR_MATCHLIMIT)
                continue;
            if (matches(twins.gbnf.data, text) != (result > 0))
                cr_assert_fail("%s on %s", twins.gbnf.data, text);
            outcomes[result > 0]++;
        }
        pcre2_match_data_free(match);
        pcre2_code_free(code);
        tenon_bytes_free(&twins.gbnf);
        tenon_bytes_free(&twins.pattern);
    }
    cr_assert(outcomes[0] > 1500 && outcomes[1] > 1500, "%d and %d", outcomes[0], outcomes[1]);
}
