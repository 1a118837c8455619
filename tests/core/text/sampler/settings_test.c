#include <math.h>
#include <string.h>

#include "core/text/sampler/rig.h"
#include "support/allocations.h"
#include "text/sampler/biases.h"
#include "text/sampler/settings.h"

static void expect_refused(const char *name, const char *value)
{
    const struct sampler_setup setup = plain_setup(request_of(format_text("{`%s`: %s}", name, value)), 300);
    struct sampler *sampler = NULL;
    tenon_fault fault;
    assert_refused(sampler_create(&setup, &sampler, &fault), &fault, TENON_ERR_INVALID, name);
    cr_expect_null(sampler);
}

Test(settings, every_listed_field_is_read_and_null_is_absent)
{
    for (const char *const *name = sampler_fields; *name; name++) {
        expect_refused(*name, "`1`");
        cr_expect_eq(choose_once(format_text("{`%s`: null}", *name), (float[]){0, 99}, 2, NULL), 1);
    }
}

Test(settings, are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"temperature", "-1"},
        {"temperature", "1e39"},
        {"top_k", "-2"},
        {"top_k", "1.5"},
        {"top_p", "1.5"},
        {"min_p", "-0.1"},
        {"typical_p", "2"},
        {"repeat_penalty", "0"},
        {"presence_penalty", "-1e300"},
        {"dry_multiplier", "-1"},
        {"dry_base", "0.5"},
        {"dry_allowed_length", "-1"},
        {"dry_sequence_breakers", "[``]"},
        {"dry_sequence_breakers", "[1]"},
        {"seed", "0.5"},
        {"logit_bias", "{`300`: 1}"},
        {"logit_bias", "{`-1`: 1}"},
        {"logit_bias", "{`99999999999999999999999`: 1}"},
        {"logit_bias", "{`1`: true}"},
        {"logit_bias", "{``: 1}"},
        {"logit_bias", "[[4294967297, 1]]"},
        {"logit_bias", "[[1, 2, 3]]"},
        {"logit_bias", "[[1.5, 2]]"},
        {"logit_bias", "[1, 2]"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_refused(cases[i][0], cases[i][1]);
    expect_refused("dry_sequence_breakers", format_text("[`%065d`]", 0));
    const char *many = "`a`";
    for (int i = 0; i < 64; i++)
        many = format_text("%s, `a`", many);
    expect_refused("dry_sequence_breakers", format_text("[%s]", many));
}

static const char *settings_from(const char *keys, const char *request)
{
    tenon_source *source = make_source(keys);
    struct sampling read;
    tenon_fault fault;
    assert_ok(sampling_read(source, request_of(request), &read, &fault), &fault);
    source_close(source);
    return format_text("%g %u %g %g %g %g %u", read.temperature, read.top_k, read.top_p, read.min_p, read.typical_p,
                       read.repeat_penalty, read.repeat_last_n);
}

Test(settings, come_from_the_request_or_the_file_or_are_the_usual_ones)
{
    const char *usual = "0.8 40 0.95 0.05 1 1 64";
    cr_expect_str_eq(settings_from("{}", "{}"), usual);
    const char *keys = "{`general.sampling.temp`: 1, `general.sampling.top_k`: -1, `general.sampling.top_p`: 0.5,"
                       "`general.sampling.min_p`: 0.0, `generation.typical_p`: 0.9,"
                       "`general.sampling.penalty_repeat`: 1.5, `general.sampling.penalty_last_n`: 8}";
    cr_expect_str_eq(settings_from(keys, "{}"), "1 4294967295 0.5 0 0.9 1.5 8");
    cr_expect_str_eq(settings_from(keys, "{`temperature`: 0, `top_k`: 3.0, `repeat_penalty`: 1}"), "0 3 0.5 0 0.9 1 8");
    cr_expect_str_empty(heard_notices());

    keys = "{`general.sampling.temp`: `NaN`, `general.sampling.top_k`: -3, `general.sampling.top_p`: 7,"
           "`general.sampling.min_p`: `low`}";
    cr_expect_str_eq(settings_from(keys, "{}"), usual);
    assert_mentions(heard_notices(), "sampling.temp*sampling.top_k*sampling.top_p*sampling.min_p");
}

static const char *biased(const char *field)
{
    const struct sampler_setup setup = plain_setup(request_of(format_text("{`logit_bias`: %s}", field)), ORACLE_LOGITS);
    tenon_bytes biases = {0};
    tenon_fault fault;
    assert_ok(biases_read(&biases, &setup, &fault), &fault);
    float logits[ORACLE_LOGITS] = {0};
    biases_apply(&biases, logits);
    tenon_bytes_free(&biases);
    const char *text = "";
    for (int id = 0; id < ORACLE_LOGITS; id++)
        if (logits[id] != 0)
            text = format_text("%s%d:%g ", text, id, logits[id]);
    return text;
}

Test(settings, logit_bias_is_an_object_or_pairs_of_ids_or_texts)
{
    cr_expect_str_eq(biased("{`7`: 2.5, `306`: -99, `8`: -100, `9`: false}"), "7:2.5 8:-inf 9:-inf 306:-99 ");
    cr_expect_str_eq(biased("[[7, 1], [7, 2], [8, false], [8, 100]]"), "7:3 8:-inf ");

    /* In this vocabulary, as in GPT-2's, the first token is "!". */
    cr_expect_str_eq(biased("[[`!7`, -1]]"), "0:-1 22:-1 ");
    cr_expect_str_eq(biased("{`#`: 4}"), "2:4 ");
    cr_expect_str_eq(biased("[[`<|im_end|>`, false]]"),
                     format_text("%d:-inf ", tokenizer_eos(plain_setup(NULL, 1).tokenizer)));
}

static tenon_status sample_a_while(const struct sampler_setup *setup, tenon_fault *fault)
{
    struct sampler *sampler = NULL;
    tenon_status status = sampler_create(setup, &sampler, fault);
    int32_t token = 0;
    for (int step = 0; step < 80 && status == TENON_OK; step++)
        status = sampler_choose(sampler, (float[]){1, 2, 3, 4}, NULL, &token, fault);
    sampler_free(sampler);
    return status;
}

Test(settings, every_failed_allocation_is_reported)
{
    const char *request = "{`seed`: 1, `logit_bias`: {`!`: 1}, `dry_multiplier`: 1, `repeat_penalty`: 2, `top_k`: 3}";
    struct sampler_setup setup = plain_setup(request_of(request), 4);
    setup.prompt = (int32_t[]){0, 2, 0, 2};
    setup.prompt_count = 4;
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        tenon_fault fault;
        fail_allocation(successes);
        const tenon_status status = sample_a_while(&setup, &fault);
        failed = allocation_failed();
        cr_assert_eq(status, failed ? TENON_ERR_NO_MEMORY : TENON_OK, "allocation %ld", successes);
    }
}
