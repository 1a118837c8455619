#include "core/text/sampler/rig.h"

struct sampler_setup plain_setup(const json_t *request, uint32_t logit_count)
{
    static tenon_source *model;
    static tenon_source *recommendations;
    static struct tokenizer *tokenizer;
    if (!model) {
        tenon_fault fault;
        model = open_source(model_file("qwen3/model.gguf"));
        assert_ok(tokenizer_create(model, NULL, &tokenizer, &fault), &fault);
        recommendations = make_source("{`general.sampling.temp`: 1, `general.sampling.top_k`: 0,"
                                      "`general.sampling.top_p`: 1, `general.sampling.min_p`: 0}");
    }
    return (struct sampler_setup){recommendations, tokenizer, logit_count, request, NULL, 0};
}

const json_t *request_of(const char *text)
{
    return keep_json(parse_json(text));
}

struct sampler *create(const struct sampler_setup *setup)
{
    struct sampler *sampler = NULL;
    tenon_fault fault;
    assert_ok(sampler_create(setup, &sampler, &fault), &fault);
    return sampler;
}

int32_t choose(struct sampler *sampler, const float *logits, const uint64_t *allowed)
{
    int32_t token = NO_TOKEN;
    tenon_fault fault;
    if (sampler_choose(sampler, logits, allowed, &token, &fault) != TENON_OK)
        cr_assert_fail("%s", fault.cause);
    return token;
}

int32_t choose_once(const char *request, const float *logits, uint32_t count, const uint64_t *allowed)
{
    const struct sampler_setup setup = plain_setup(request_of(request), count);
    struct sampler *sampler = create(&setup);
    const int32_t token = choose(sampler, logits, allowed);
    sampler_free(sampler);
    return token;
}

const json_t *oracle_cases(const char *name)
{
    const json_t *file = keep_json(json_load_file(source_file("tests/core/text/sampler/expected.json"), 0, NULL));
    cr_assert_gt(json_array_size(json_object_get(file, name)), 0);
    return json_object_get(file, name);
}

void fill_as_the_oracle(float *logits)
{
    for (int id = 0; id < ORACLE_LOGITS; id++)
        logits[id] = (float)(id * 7919 % 1009) / 128 - 4;
}

void scatter_pairs(const json_t *pairs, float *numbers)
{
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        numbers[json_integer_value(json_array_get(pair, 0))] = (float)json_number_value(json_array_get(pair, 1));
    }
}
