/* A plugin's own tokenizer. */
#include "core/text/tokenizer/trial.h"

#define KEYS "{`ggml.tokens`: [`zero`, `one`, `two`, `<s>`], `ggml.token_type`: [1, 1, 1, 3]}"

static const void *open_digits(tenon_source *source)
{
    (void)source;
    return "012";
}

static const void *fail_to_open(tenon_source *source)
{
    source->api->fail(source, &(tenon_fault){TENON_ERR_DAMAGED, "no table", "add one"});
    return NULL;
}

/* A digit is that id, three times. Other characters misbehave. */
static tenon_status encode_digits(const void *state, const char *text, uint64_t length, int32_t *ids, uint64_t capacity,
                                  uint64_t *count, tenon_fault *fault)
{
    if (text[0] == 'f') {
        memset(fault->cause, 'x', sizeof fault->cause);
        return TENON_ERR_INVALID;
    }
    *count = text[0] == 'm' ? UINT64_MAX : 3 * length;
    for (uint64_t i = 0; text[0] != 'n' && i < 3 * length && i < capacity; i++)
        ids[i] = text[i / 3] - *(const char *)state;
    return TENON_OK;
}

static const char *digit_bytes(const void *state, int32_t id, uint64_t *length)
{
    *length = 1;
    return id == 2 ? NULL : (const char *)state + id;
}

static const tenon_tokenizer digits = {sizeof digits, 0, open_digits, encode_digits, digit_bytes};

static struct trial open_digit_trial(void)
{
    struct trial trial = {make_source(KEYS), NULL};
    tenon_fault fault;
    cr_assert_eq(tokenizer_create(trial.source, &digits, &trial.tokenizer, &fault), TENON_OK, "%s", fault.cause);
    return trial;
}

Test(custom, encodes_between_special_tokens)
{
    const struct trial trial = open_digit_trial();
    expect_text(encode(trial, "01<s>2", TENON_TEXT_CONTROL), "0 0 0 1 1 1 3 2 2 2");
    expect_text(decode(trial, "1 3 0", TENON_TEXT_CONTROL), "1<s>0");
    trial_close(trial);
}

Test(custom, is_held_to_its_contract)
{
    static const char *const cases[][2] = {
        {"04", "id 4"}, {"/", "id -1"}, {"3", "control token 3"}, {"n", "id -1"}, {"m", "wants"}, {"f", "xxx"},
    };
    const struct trial trial = open_digit_trial();
    tenon_bytes output = {0};
    tenon_fault fault;
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const struct encode_request request = {.text = cases[i][0], .length = strlen(cases[i][0])};
        const tenon_status status = tokenizer_encode(trial.tokenizer, &request, &output, &fault);
        cr_expect_eq(status, cases[i][0][0] == 'f' ? TENON_ERR_INVALID : TENON_ERR_PLUGIN);
        cr_expect(strstr(fault.cause, cases[i][1]) && output.length == 0, "%s", fault.cause);
    }
    cr_expect_eq(tokenizer_decode(trial.tokenizer, &(int32_t){2}, 1, 0, &output, &fault), TENON_ERR_PLUGIN);
    tenon_bytes_free(&output);
    trial_close(trial);
}

Test(custom, may_be_incomplete_or_fail_to_open)
{
    tenon_source *source = make_source(KEYS);
    struct tokenizer *tokenizer = NULL;
    tenon_fault fault;
    tenon_tokenizer table = digits;
    table.size = offsetof(tenon_tokenizer, token_bytes);
    cr_expect_eq(tokenizer_create(source, &table, &tokenizer, &fault), TENON_ERR_PLUGIN);

    table.size = sizeof table;
    table.open = fail_to_open;
    cr_expect_eq(tokenizer_create(source, &table, &tokenizer, &fault), TENON_ERR_DAMAGED);
    cr_expect(strstr(fault.cause, "no table") && !tokenizer);
    source_close(source);
}
