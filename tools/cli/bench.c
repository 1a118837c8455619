#include <stdlib.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/terminal.h"

#define USUAL_PROMPT_TOKENS 512
#define USUAL_GENERATED_TOKENS 128
#define USUAL_REPEATS 3

struct bench {
    struct job *job;
    uint32_t depth;
    uint32_t repeats;
    int32_t *ids; /* random, one for each position */
    float *logits;
};

/* `tokens` are evaluated `at_once` at a time, with logits for the last of each call. */
struct task {
    const char *title;
    uint32_t tokens;
    uint32_t at_once;
    double best_rate;
};

static uint32_t value_or(struct integer option, uint32_t usual)
{
    return option.given ? (uint32_t)option.value : usual;
}

static bool return_to_depth(const struct bench *bench)
{
    struct job *job = bench->job;
    uint32_t kept = 0;
    if (!job_check(job, tenon_sequence_truncate(job->context, 0, bench->depth, &kept, &job->error)))
        return false;
    return kept == bench->depth || job_evaluate(job, bench->ids + kept, bench->depth - kept, 1, bench->logits);
}

static bool evaluate_task(const struct bench *bench, uint32_t tokens, uint32_t at_once)
{
    for (uint32_t done = 0; done < tokens; done += at_once) {
        if (!job_evaluate(bench->job, bench->ids + bench->depth + done, at_once, 1, bench->logits))
            return false;
    }
    return true;
}

static bool measure(const struct bench *bench, struct task *task)
{
    if (task->tokens == 0)
        return true;
    const bool warmed_up = return_to_depth(bench) && evaluate_task(bench, task->at_once, task->at_once);
    if (!warmed_up)
        return false;
    for (uint32_t repeat = 0; repeat < bench->repeats; repeat++) {
        if (!return_to_depth(bench))
            return false;
        const double start = seconds_now();
        if (!evaluate_task(bench, task->tokens, task->at_once))
            return false;
        const double rate = task->tokens / (seconds_now() - start);
        task->best_rate = MAX(task->best_rate, rate);
    }
    if (bench->job->options.json)
        return true;
    printf("%-10s %6u tokens %10.2f tokens/s\n", task->title, task->tokens, task->best_rate);
    return flush_results(&bench->job->failure);
}

static json_t *rate_of(const struct task *task)
{
    return task->tokens > 0 ? json_real(task->best_rate) : json_null();
}

bool command_bench(struct job *job)
{
    const struct options *options = &job->options;
    const uint32_t prompt_tokens = value_or(options->prompt_tokens, USUAL_PROMPT_TOKENS);
    struct task prompt = {"prompt", prompt_tokens, prompt_tokens, 0};
    struct task generation = {"generation", value_or(options->generated_tokens, USUAL_GENERATED_TOKENS), 1, 0};
    struct bench bench = {
        .job = job, .depth = value_or(options->depth, 0), .repeats = value_or(options->repeats, USUAL_REPEATS)};
    if (prompt.tokens == 0 && generation.tokens == 0)
        return fail_usage(&job->failure, "-p 0 and -n 0 leave nothing to measure");

    const uint32_t needed = bench.depth + MAX(prompt.tokens, generation.tokens);
    const uint32_t length = options->context.value ? (uint32_t)options->context.value : needed;
    if (needed > length)
        return fail(&job->failure, "Raise -c, or leave it out.", "%u tokens do not fit a context of %u", needed,
                    length);
    if (!job_open_model(job) || !job_open_context(job, length, value_or(options->batch, 0), 0))
        return false;

    const uint32_t width = tenon_model_logit_count(job->model);
    unsigned short seed[3] = {1, 2, 3};
    bench.logits = pool_allocate(&job->pool, width, sizeof *bench.logits);
    bench.ids = pool_allocate(&job->pool, needed, sizeof *bench.ids);
    for (uint32_t i = 0; i < needed; i++)
        bench.ids[i] = (int32_t)(nrand48(seed) % width);

    if (!measure(&bench, &prompt) || !measure(&bench, &generation))
        return false;
    if (options->json)
        print_json(pool_json(&job->pool, json_pack("{s:o, s:o, s:i, s:i, s:i, s:i}", "pp_tps", rate_of(&prompt),
                                                   "tg_tps", rate_of(&generation), "pp_tokens", (int)prompt.tokens,
                                                   "tg_tokens", (int)generation.tokens, "depth", (int)bench.depth,
                                                   "repeats", (int)bench.repeats)));
    return true;
}
