/* Mistakes of a host: each is an error, and leaves the handles usable. */
#include <stddef.h>
#include <string.h>

#include "host/host.h"
#include "host/references.h"
#include "support/paths.h"

static tenon_model *model;
static tenon_context *context;
static struct reference reference;

static void open_all(void)
{
    reference = read_reference(model_file("llama"));
    model = open_model(model_file("llama/model.gguf"));
    context = open_context(model, (tenon_context_options){.length = 32, .sequences = 2, .kv_type = "f32"});
}

static void check_and_close_all(void)
{
    cr_assert_eq(tenon_sequence_length(context, 0), 0);
    cr_assert_leq(feed_reference(context, 0, &reference, 0, 32, 32), 1e-4);
    tenon_model_free(model);
    tenon_context_free(context);
}

/* Criterion ignores assertions in a suite's teardown, so each test ends with the check itself. */
TestSuite(misuse, .init = open_all);

static void refuses_run(tenon_run second, tenon_status code, const char *words)
{
    second.size = sizeof second;
    const tenon_run runs[] = {{.size = sizeof(tenon_run), .tokens = reference.ids, .token_count = 2}, second};
    ASSERT_FAILS(tenon_evaluate(context, runs, 2, sizeof runs[0], &error), code, words);
}

Test(misuse, a_bad_run_changes_nothing)
{
    const int32_t *ids = reference.ids;
    const int32_t beyond = (int32_t)reference.width;
    float logits[1];
    refuses_run((tenon_run){.sequence = 1, .tokens = &beyond, .token_count = 1}, TENON_ERR_INVALID,
                format_text("the token id %d is out of range", beyond));
    refuses_run((tenon_run){.sequence = 1, .tokens = &(int32_t){-1}, .token_count = 1}, TENON_ERR_INVALID, "id -1");
    refuses_run((tenon_run){.sequence = 1, .tokens = ids, .token_count = 33}, TENON_ERR_LIMIT,
                "33 tokens, but the context holds 32");
    refuses_run((tenon_run){.sequence = 2, .tokens = ids, .token_count = 1}, TENON_ERR_INVALID, "no sequence 2");
    refuses_run((tenon_run){.sequence = 0, .tokens = ids, .token_count = 1}, TENON_ERR_INVALID, "two runs");
    refuses_run((tenon_run){.sequence = 1, .token_count = 1}, TENON_ERR_INVALID, "NULL");
    refuses_run((tenon_run){.sequence = 1, .tokens = ids, .token_count = 1, .logit_rows = 1}, TENON_ERR_INVALID,
                "NULL");
    refuses_run((tenon_run){.sequence = 1, .tokens = ids, .token_count = 1, .logit_rows = 2, .logits = logits},
                TENON_ERR_INVALID, "2 rows of logits from 1");

    const tenon_run run = {.size = sizeof run};
    ASSERT_FAILS(tenon_evaluate(context, &run, 1, 8, &error), TENON_ERR_INVALID, "stride");
    ASSERT_FAILS(tenon_sequence_truncate(context, 9, 0, NULL, &error), TENON_ERR_INVALID, "no sequence 9");
    check_and_close_all();
}

Test(misuse, sequences_that_do_not_exist)
{
    uint64_t bytes = 0;
    ASSERT_FAILS(tenon_sequence_checkpoint(context, 2, &error), TENON_ERR_INVALID, "no sequence 2");
    ASSERT_FAILS(tenon_sequence_copy(context, 0, 2, &error), TENON_ERR_INVALID, "no sequence 2");
    ASSERT_FAILS(tenon_sequence_copy(context, 3, 0, &error), TENON_ERR_INVALID, "no sequence 3");
    ASSERT_FAILS(tenon_sequence_save(context, 2, NULL, 0, &bytes, &error), TENON_ERR_INVALID, "no sequence 2");
    check_and_close_all();
}

Test(misuse, a_reply_from_a_context_without_logits)
{
    tenon_context *other = open_context(model, (tenon_context_options){.length = 32, .output = "hidden"});
    tenon_reply *reply = NULL;
    ASSERT_FAILS(tenon_ask(other, "a", 1, NULL, 0, &reply, &error), TENON_ERR_INVALID, "needs logits");
    tenon_context_free(other);
    check_and_close_all();
}

static void refuses_options(tenon_context_options options, tenon_status code, const char *words)
{
    options.size = sizeof options;
    tenon_context *other = NULL;
    ASSERT_FAILS(tenon_context_create(model, &options, &other, &error), code, words);
}

Test(misuse, options_beyond_the_limits)
{
    refuses_options((tenon_context_options){.length = UINT32_MAX}, TENON_ERR_LIMIT, "16777216");
    refuses_options((tenon_context_options){.sequences = 1025}, TENON_ERR_LIMIT, "1024");
    refuses_options((tenon_context_options){.step_tokens = 1 << 20}, TENON_ERR_LIMIT, "65536");
    refuses_options((tenon_context_options){.length = 1 << 24, .sequences = 1024}, TENON_ERR_NO_MEMORY, "MiB are free");
    refuses_options((tenon_context_options){.kv_type = "f17"}, TENON_ERR_INVALID, "f17");
    refuses_options((tenon_context_options){.kv_type = "iq1_s"}, TENON_ERR_UNSUPPORTED, "IQ1_S");
    check_and_close_all();
}

Test(misuse, structs_from_other_releases)
{
    struct {
        tenon_context_options known;
        uint64_t newer;
    } options = {.known = {.size = sizeof options, .length = 5}};
    tenon_context *other = NULL;
    ASSERT_OK(tenon_context_create(model, &options.known, &other, &error));
    tenon_context_free(other);

    options.newer = 1;
    ASSERT_FAILS(tenon_context_create(model, &options.known, &other, &error), TENON_ERR_UNSUPPORTED, "knows only");
    options.known.size = 0;
    ASSERT_FAILS(tenon_context_create(model, &options.known, &other, &error), TENON_ERR_INVALID, "size 0");

    options.known.size = offsetof(tenon_context_options, sequences);
    options.known.kv_type = "not read";
    ASSERT_OK(tenon_context_create(model, &options.known, &other, &error));
    cr_assert_eq(tenon_context_length(other), 5);
    tenon_context_free(other);
    check_and_close_all();
}

Test(misuse, null_pointers)
{
    tenon_text *text = NULL;
    tenon_reply *reply = NULL;
    uint64_t count = 0;
    ASSERT_FAILS(tenon_runtime_create(NULL, NULL, &error), TENON_ERR_INVALID, "tenon_runtime_create");
    ASSERT_FAILS(tenon_inspect(NULL, "x", &text, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_model_open(NULL, NULL, NULL, NULL, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_tokenize(NULL, "", 0, 0, NULL, 0, &count, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_render_prompt(NULL, NULL, 0, "{}", 2, &text, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_evaluate(context, NULL, 1, 0, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_reply_next(NULL, NULL, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_ask(context, NULL, 1, NULL, 0, &reply, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_sequence_save(context, 0, NULL, 8, &count, &error), TENON_ERR_INVALID, "NULL");
    ASSERT_FAILS(tenon_sequence_restore(context, 0, NULL, 8, &error), TENON_ERR_INVALID, "NULL");
    cr_assert_eq(tenon_context_plan(context, NULL, NULL), TENON_ERR_INVALID);
    check_and_close_all();
}

/* So a host may free the result whatever the call returned. */
Test(misuse, a_refused_call_leaves_no_stale_result)
{
    max_align_t stale;
    tenon_text *text = (tenon_text *)&stale;
    ASSERT_FAILS(tenon_render_prompt(NULL, NULL, 0, "{}", 2, &text, &error), TENON_ERR_INVALID, "NULL");
    cr_assert_null(text);

    text = (tenon_text *)&stale;
    ASSERT_FAILS(tenon_detokenize(NULL, NULL, 0, 0, &text, &error), TENON_ERR_INVALID, "NULL");
    cr_assert_null(text);

    tenon_vocab *vocab = (tenon_vocab *)&stale;
    ASSERT_FAILS(tenon_vocab_open(NULL, NULL, &vocab, &error), TENON_ERR_INVALID, "NULL");
    cr_assert_null(vocab);
    check_and_close_all();
}

Test(misuse, tokenizing_into_too_little_room)
{
    const tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_model_vocab(model, &vocab, &error));
    tenon_vocab_free((tenon_vocab *)vocab); /* the model's own: ignored */

    const char *text = "several tokens long";
    int32_t all[64];
    int32_t few[3] = {-7, -7, -7};
    uint64_t count = 0;
    uint64_t needed = 0;
    ASSERT_OK(tenon_tokenize(vocab, text, strlen(text), 0, all, 64, &count, &error));
    ASSERT_FAILS(tenon_tokenize(vocab, text, strlen(text), 0, few, 2, &needed, &error), TENON_ERR_TOO_SMALL,
                 "room for 2");
    cr_assert_eq(needed, count);
    cr_assert_arr_eq(few, ((int32_t[]){all[0], all[1], -7}), sizeof few);
    ASSERT_FAILS(tenon_tokenize(vocab, text, 1, 1 << 9, all, 64, &count, &error), TENON_ERR_INVALID, "flags");
    check_and_close_all();
}
