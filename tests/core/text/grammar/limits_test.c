/* Large, deep and ambiguous grammars, and running out of memory. */
#include "text/grammar/limits.h"

#include "core/text/grammar/rig.h"
#include "support/allocations.h"

Test(limits, sizes_are_refused_by_name)
{
    assert_grammar_refused(format_text("root ::= %s", repeated("(", 100000)), TENON_ERR_LIMIT, "nested*200");
    assert_grammar_refused("root ::= .{99999999999999999999}", TENON_ERR_LIMIT, "column 12*1000000000");
    assert_grammar_refused(repeated(" ", MOST_GRAMMAR_BYTES + 1), TENON_ERR_LIMIT, "8388609 bytes");
}

/* Long enough for unused terms to be dropped on the way. */
Test(limits, counts_stay_exact)
{
    struct grammar *grammar = make_grammar("root ::= \"[\" (\"a\" | \"bc\"){80000} \"]\" (.{1000000000}){1000000000}");
    cr_assert(take_text(grammar, "["));
    for (int i = 0; i < 80; i++) {
        cr_assert(allows(grammar, 'b') && !allows(grammar, ']'));
        cr_assert(take_text(grammar, repeated("abc", 500)));
    }
    cr_assert(allows(grammar, ']') && !allows(grammar, 'a'));
    grammar_free(grammar);
}

Test(limits, depth_and_length_take_no_stack)
{
    const char *nested = format_text("%s%s", repeated("(", 30000), repeated(")", 30000));
    cr_assert(matches("root ::= (\"(\" root \")\")?", nested));
    cr_assert(matches(format_text("root ::= \"%s\"", nested), nested));
    cr_assert(matches(format_text("root ::= %s \"b\"", repeated("\"a\"? ", 30000)), "b"));

    tenon_bytes chain = {0};
    for (int i = 0; i < 30000; i++)
        tenon_bytes_print(&chain, "r%d ::= r%d\n", i, i + 1);
    tenon_bytes_append_string(&chain, "root ::= r0 r30000 ::= \"a\"");
    cr_assert(matches(chain.data, "a"));
    tenon_bytes_free(&chain);
}

Test(limits, ambiguity_is_not_exponential)
{
    const char *run = repeated("a", 200);
    cr_assert(matches("root ::= ((\"a\"*)* | \"a\"+)* \"a\" .{30}", run));
    cr_assert(matches("root ::= \"a\" root root | \"\"", run));
    cr_assert(matches("root ::= \"a\" root other | \"\"\nother ::= \"a\" other root | \"b\"?", repeated("a", 60)));
    cr_assert(
        matches("root ::= \"a\" root \"b\" | \"a\" root \"c\" | \"\"", format_text("%s%s", run, repeated("bc", 100))));
}

Test(limits, too_much_ambiguity_is_refused_and_leaves_the_grammar_usable)
{
    struct grammar *grammar = make_grammar("root ::= \"a\" root \"b\" | \"a\" root \"c\" | \"x\"");
    tenon_fault fault;
    take(grammar, LONG_RUN);
    take(grammar, LONG_RUN);
    assert_refused(grammar_accept(grammar, 'x', &fault), &fault, TENON_ERR_LIMIT, "1000 levels");
    take(grammar, 'a');
    grammar_free(grammar);

    grammar = make_grammar(format_text("root ::= %s \"b\"", repeated("\"a\"? ", 5000)));
    assert_refused(grammar_accept(grammar, LONG_RUN, &fault), &fault, TENON_ERR_LIMIT, "ambiguous*2097152 steps");
    cr_assert(take_text(grammar, "b") && grammar_may_end(grammar));
    grammar_free(grammar);
}

Test(limits, undecided_counts_do_not_pile_up)
{
    static const char words[] = "root ::= ([a-z]+ \" \"?){3,2000}";
    cr_assert(matches(words, repeated("word ", 2000)) && matches(words, "abc"));
    cr_assert_not(matches(words, repeated("word ", 2001)) || matches(words, "a b"));
}

static bool ran_out(tenon_status status)
{
    cr_assert(status == TENON_OK || status == TENON_ERR_NO_MEMORY, "status %d", status);
    return status != TENON_OK;
}

/* A call that fails is made again, and must then work. */
static bool runs_out_while_matching(struct grammar *grammar)
{
    tenon_fault fault;
    bool has_failed = false;
    for (const char *text = "xab(é)"; *text; text++) {
        has_failed |= ran_out(grammar_allowed(grammar, &(const uint64_t *){NULL}, &fault));
        if (ran_out(grammar_accept(grammar, (unsigned char)*text, &fault))) {
            has_failed = true;
            take(grammar, (unsigned char)*text);
        }
    }
    cr_assert(grammar_may_end(grammar));
    return has_failed;
}

static bool runs_out_anywhere(void)
{
    static const char source[] = "root ::= \"x\" [a-z]{1,300} (\"(\" [^)]* \")\" | <think>)";
    tenon_fault fault;
    tenon_bytes gbnf = {0};
    struct token_index *index = NULL;
    struct grammar *grammar = NULL;
    const bool has_failed = ran_out(token_index_create(test_tokenizer(), FIRST_PIECE + 50, &index, &fault)) ||
                            ran_out(gbnf_define_text_without(&gbnf, "b", (const char *[]){"</a>"}, 1, &fault)) ||
                            ran_out(gbnf_define_embedded(&gbnf, "a", index, source, strlen(source), &fault)) ||
                            ran_out(grammar_create(index, gbnf.data, gbnf.length, "a", &grammar, &fault)) ||
                            runs_out_while_matching(grammar);
    grammar_free(grammar);
    token_index_free(index);
    tenon_bytes_free(&gbnf);
    return has_failed;
}

Test(limits, every_allocation_may_fail)
{
    test_tokenizer();
    long successes = 0;
    for (bool has_failed = true; has_failed; successes++) {
        fail_allocation(successes);
        has_failed = runs_out_anywhere();
        cr_assert_eq(has_failed, allocation_failed(), "allocation %ld", successes);
    }
    cr_assert_gt(successes, 50);
}
