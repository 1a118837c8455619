/* What test_schemas.py cannot see: tokens in a syntax, the text that is appended, and running out of memory. */
#include "text/grammar/schema/schema.h"

#include "core/text/grammar/rig.h"
#include "support/allocations.h"

static tenon_status convert(const char *text, const struct value_syntax *syntax, const char *name, tenon_bytes *gbnf,
                            tenon_fault *fault)
{
    json_t *schema = parse_json(text);
    const tenon_status status = schema_to_gbnf(schema, syntax, name, "tools[0]", gbnf, fault);
    json_decref(schema);
    return status;
}

Test(schema, a_quote_that_is_a_token_is_written_as_that_token)
{
    const struct value_syntax syntax = {.index = test_index(), .string_quote = "<|\"|>", .bare_keys = true};
    tenon_bytes gbnf = {0};
    tenon_fault fault;
    assert_ok(convert("{`properties`: {`a`: {`maxLength`: 9}}}", &syntax, "root", &gbnf, &fault), &fault);
    struct grammar *grammar = make_grammar(gbnf.data);
    cr_assert(take_text(grammar, "{a:") && !allows(grammar, '<') && !allows(grammar, '"'));
    take(grammar, QUOTE);
    cr_assert(take_text(grammar, "\n<|\"|") && !allows(grammar, '>'));
    take(grammar, QUOTE);
    cr_assert(take_text(grammar, "}") && allows(grammar, STOP));
    grammar_free(grammar);
    tenon_bytes_free(&gbnf);
}

Test(schema, several_share_a_grammar_and_a_failure_appends_nothing)
{
    tenon_bytes gbnf = {0};
    tenon_fault fault;
    assert_ok(convert("{`items`: {`type`: `null`}}", NULL, "a", &gbnf, &fault), &fault);
    assert_ok(convert("{`items`: {`type`: `boolean`}}", NULL, "a-1", &gbnf, &fault), &fault);
    const size_t length = gbnf.length;
    assert_refused(convert("{`items`: {`contains`: {}}}", NULL, "b", &gbnf, &fault), &fault, TENON_ERR_UNSUPPORTED,
                   "tools[0].items.contains: ");
    cr_assert_eq(gbnf.length, length);
    tenon_bytes_append_string(&gbnf, "root ::= a a-1");
    cr_assert(matches(gbnf.data, "[null][true]") && !matches(gbnf.data, "[true][null]"));
    tenon_bytes_free(&gbnf);
}

Test(schema, every_allocation_may_fail)
{
    static const char schema[] =
        "{`$defs`: {`n`: {`type`: `number`, `minimum`: 0.5, `maximum`: 9, `not`: {`const`: 2}}},"
        " `properties`: {`a`: {`$ref`: `#/$defs/n`}, `b`: {`pattern`: `^(?!x)[^y]+z`, `maxLength`: 3},"
        "   `c`: {`oneOf`: [{`const`: {`k`: [1]}}, {`items`: {`enum`: [1, 2]}, `uniqueItems`: true, `type`: "
        "`array`}]}},"
        " `patternProperties`: {`^x`: {`$ref`: `#`}}, `dependentRequired`: {`a`: [`b`]}}";
    long successes = 0;
    for (bool has_failed = true; has_failed; successes++) {
        tenon_bytes gbnf = {0};
        tenon_fault fault;
        fail_allocation(successes);
        const tenon_status status = convert(schema, NULL, "root", &gbnf, &fault);
        has_failed = allocation_failed();
        cr_assert_eq(status, has_failed ? TENON_ERR_NO_MEMORY : TENON_OK, "allocation %ld: %s", successes, fault.cause);
        cr_assert_eq(gbnf.length == 0, has_failed);
        tenon_bytes_free(&gbnf);
    }
    cr_assert_gt(successes, 100);
}
