/* Times the choice of one token among 262,144, in CPU time of the thread. MODEL only lends its tokenizer. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/source.h"
#include "support/random.h"
#include "text/sampler/logprobs.h"
#include "text/sampler/sampler.h"
#include "timing.h"

#define LOGIT_COUNT 262144
#define PROMPT_TOKENS 32768
#define STEPS 200
#define UNFILTERED "\"temperature\": 1, \"top_k\": 0, \"top_p\": 1, \"min_p\": 0"

enum shape { PEAKED, FLAT, LEVEL, SHAPES };

/* Of a field that comes twice, the last counts. */
static const struct trial {
    const char *name;
    const char *fields;
    bool has_grammar;
} trials[] = {
    {"greedy", "\"temperature\": 0", false},
    {"usual", "\"top_k\": 40, \"top_p\": 0.95, \"min_p\": 0.05", false},
    {"usual, with a grammar", "\"top_k\": 40, \"top_p\": 0.95, \"min_p\": 0.05", true},
    {"top_k 1000", "\"top_k\": 1000, \"top_p\": 0.95", false},
    {"no filter", "\"top_p\": 1", false},
    {"min_p", "\"min_p\": 0.05", false},
    {"top_p 0.95", "\"top_p\": 0.95", false},
    {"top_p 0.5", "\"top_p\": 0.5", false},
    {"top_p, min_p", "\"top_p\": 0.95, \"min_p\": 0.05", false},
    {"typical_p", "\"typical_p\": 0.9", false},
    {"top_p, typical_p", "\"top_p\": 0.95, \"typical_p\": 0.9", false},
    {"top_k 40, all penalties",
     "\"top_k\": 40, \"repeat_penalty\": 1.1, \"repeat_last_n\": -1, \"presence_penalty\": 1, \"dry_multiplier\": 0.8",
     false},
};

struct inputs {
    float logits[SHAPES][LOGIT_COUNT];
    uint64_t allowed[LOGIT_COUNT / 64];
    int32_t prompt[PROMPT_TOKENS];
};

static void fill(struct inputs *inputs)
{
    uint64_t seed = 1;
    for (int id = 0; id < LOGIT_COUNT; id++) {
        const float bell = random_signed(&seed) + random_signed(&seed) + random_signed(&seed);
        inputs->logits[FLAT][id] = bell;
        inputs->logits[PEAKED][id] = 2.5F * bell;
        inputs->allowed[id / 64] = random_bits(&seed);
    }
    for (int rank = 1; rank <= 200; rank++)
        inputs->logits[PEAKED][random_below(&seed, LOGIT_COUNT)] = 20 - 2 * logf((float)rank);
    for (int i = 0; i < PROMPT_TOKENS; i++)
        inputs->prompt[i] = (int32_t)random_below(&seed, 1 + random_below(&seed, LOGIT_COUNT));
}

static double time_choosing(struct sampler_setup setup, const struct trial *trial, const struct inputs *inputs,
                            enum shape shape)
{
    char text[512];
    snprintf(text, sizeof text, "{" UNFILTERED ", \"seed\": 1, %s}", trial->fields);
    json_t *request = json_loads(text, 0, NULL);
    setup.request = request;
    struct sampler *sampler = NULL;
    tenon_fault fault;
    check(sampler_create(&setup, &sampler, &fault), &fault);
    const uint64_t *allowed = trial->has_grammar ? inputs->allowed : NULL;
    const double start = milliseconds();
    for (int step = 0; step < STEPS; step++)
        check(sampler_choose(sampler, inputs->logits[shape], allowed, &(int32_t){0}, &fault), &fault);
    const double each = (milliseconds() - start) / STEPS;
    sampler_free(sampler);
    json_decref(request);
    return each;
}

static double time_logprobs(const float *logits)
{
    const struct likeliest top = {20, (int32_t[20]){0}, (float[20]){0}};
    const double start = milliseconds();
    for (int step = 0; step < STEPS; step++)
        logprobs_read(logits, LOGIT_COUNT, step, &top);
    return (milliseconds() - start) / STEPS;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s MODEL.gguf\n", argv[0]);
        return 2;
    }
    static struct inputs inputs;
    fill(&inputs);
    tenon_source *source = NULL;
    struct tokenizer *tokenizer = NULL;
    tenon_fault fault;
    check(source_open(NULL, argv[1], &source, &fault), &fault);
    check(tokenizer_create(source, NULL, &tokenizer, &fault), &fault);
    const struct sampler_setup setup = {source, tokenizer, LOGIT_COUNT, NULL, inputs.prompt, PROMPT_TOKENS};

    printf("%-24s %7s %7s %7s", "ms for each token", "peaked", "flat", "level");
    for (size_t i = 0; i < TENON_COUNT(trials); i++) {
        printf("\n%-24s", trials[i].name);
        for (enum shape shape = 0; shape < SHAPES; shape++)
            printf(" %7.2f", time_choosing(setup, &trials[i], &inputs, shape));
    }
    printf("\n%-24s", "20 logprobs");
    for (enum shape shape = 0; shape < SHAPES; shape++)
        printf(" %7.2f", time_logprobs(inputs.logits[shape]));
    printf("\n");
    tokenizer_free(tokenizer);
    source_close(source);
    return 0;
}
