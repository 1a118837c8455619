#include <stdlib.h>
#include <sys/param.h>

#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "common/clock.h"

#define USUAL_PROMPT_TOKENS 512
#define USUAL_GENERATED_TOKENS 128
#define USUAL_REPEATS 3

struct bench {
    struct job *job;
    uint32_t depth;
    uint32_t repeats;
    uint32_t positions;
    int32_t *ids;    /* random, for each position of each sequence */
    tenon_run *runs; /* one for each sequence */
};

/* In each of the sequences, `tokens` are evaluated `at_once` at a time, with logits for the last of each call. */
struct task {
    const char *title;
    uint32_t sequences;
    uint32_t tokens;
    uint32_t at_once;
    double best_rate;
};

static uint32_t value_or(struct integer option, uint32_t usual)
{
    return option.given ? (uint32_t)option.value : usual;
}

/* Evaluates `count` tokens from `position` on, in the sequences from `first` to `end`. */
static bool evaluate(const struct bench *bench, uint32_t first, uint32_t end, uint32_t position, uint32_t count)
{
    struct job *job = bench->job;
    for (uint32_t sequence = first; sequence < end; sequence++) {
        bench->runs[sequence].tokens = bench->ids + (size_t)sequence * bench->positions + position;
        bench->runs[sequence].token_count = count;
    }
    return job_check(job,
                     tenon_evaluate(job->context, bench->runs + first, end - first, sizeof *bench->runs, &job->error));
}

static bool return_to_depth(const struct bench *bench, const struct task *task)
{
    struct job *job = bench->job;
    for (uint32_t sequence = 0; sequence < task->sequences; sequence++) {
        uint32_t kept = 0;
        if (!job_check(job, tenon_sequence_truncate(job->context, sequence, bench->depth, &kept, &job->error)))
            return false;
        if (kept < bench->depth && !evaluate(bench, sequence, sequence + 1, kept, bench->depth - kept))
            return false;
    }
    return true;
}

static bool evaluate_task(const struct bench *bench, const struct task *task, uint32_t tokens)
{
    for (uint32_t done = 0; done < tokens; done += task->at_once) {
        if (!evaluate(bench, 0, task->sequences, bench->depth + done, task->at_once))
            return false;
    }
    return true;
}

static bool measure(const struct bench *bench, struct task *task)
{
    if (task->tokens == 0)
        return true;
    const bool warmed_up = return_to_depth(bench, task) && evaluate_task(bench, task, task->at_once);
    if (!warmed_up)
        return false;
    for (uint32_t repeat = 0; repeat < bench->repeats; repeat++) {
        if (!return_to_depth(bench, task))
            return false;
        const double start = clock_seconds();
        if (!evaluate_task(bench, task, task->tokens))
            return false;
        const double rate = (double)task->sequences * task->tokens / (clock_seconds() - start);
        task->best_rate = MAX(task->best_rate, rate);
    }
    if (bench->job->options.json)
        return true;
    printf("%-10s %6u tokens %10.2f tokens/s", task->title, task->tokens, task->best_rate);
    if (task->sequences > 1)
        printf(" in all, over %u sequences", task->sequences);
    putchar('\n');
    return flush_results(&bench->job->failure);
}

static void prepare_runs(struct bench *bench, uint32_t sequences)
{
    struct pool *pool = &bench->job->pool;
    const uint32_t width = tenon_model_logit_count(bench->job->model);
    const size_t id_count = (size_t)sequences * bench->positions;
    unsigned short seed[3] = {1, 2, 3};
    bench->ids = pool_allocate(pool, id_count, sizeof *bench->ids);
    for (size_t i = 0; i < id_count; i++)
        bench->ids[i] = (int32_t)(nrand48(seed) % width);
    bench->runs = pool_allocate(pool, sequences, sizeof *bench->runs);
    for (uint32_t sequence = 0; sequence < sequences; sequence++)
        bench->runs[sequence] = (tenon_run){.size = sizeof(tenon_run),
                                            .sequence = sequence,
                                            .logit_rows = 1,
                                            .logits = pool_allocate(pool, width, sizeof(float))};
}

static json_t *rate_of(const struct task *task)
{
    return task->tokens > 0 ? json_real(task->best_rate) : json_null();
}

bool command_bench(struct job *job)
{
    const struct options *options = &job->options;
    const uint32_t prompt_tokens = value_or(options->prompt_tokens, USUAL_PROMPT_TOKENS);
    struct task prompt = {"prompt", 1, prompt_tokens, prompt_tokens, 0};
    struct task generation = {"generation", value_or(options->parallel, 1),
                              value_or(options->generated_tokens, USUAL_GENERATED_TOKENS), 1, 0};
    struct bench bench = {
        .job = job, .depth = value_or(options->depth, 0), .repeats = value_or(options->repeats, USUAL_REPEATS)};
    if (prompt.tokens == 0 && generation.tokens == 0)
        return fail_usage(&job->failure, "-p 0 and -n 0 leave nothing to measure");

    bench.positions = bench.depth + MAX(prompt.tokens, generation.tokens);
    tenon_context_options context = job_context_options(job);
    context.length = context.length ? context.length : bench.positions;
    if (bench.positions > context.length)
        return fail(&job->failure, "Raise -c, or leave it out.", "%u tokens do not fit a context of %u",
                    bench.positions, context.length);

    /* The CPU backend then reports in a notice, when the context is freed. */
    if (options->profile && setenv("TENON_CPU_PROFILE", "1", 1) != 0)
        return fail_system(&job->failure, "set", "TENON_CPU_PROFILE");
    if (!job_open_model(job) || !job_open_context(job, &context))
        return false;
    prepare_runs(&bench, generation.sequences);

    if (!measure(&bench, &prompt) || !measure(&bench, &generation))
        return false;
    if (options->json)
        print_json(
            pool_json(&job->pool, json_pack("{s:o, s:o, s:i, s:i, s:i, s:i, s:i}", "pp_tps", rate_of(&prompt), "tg_tps",
                                            rate_of(&generation), "pp_tokens", (int)prompt.tokens, "tg_tokens",
                                            (int)generation.tokens, "depth", (int)bench.depth, "repeats",
                                            (int)bench.repeats, "parallel", (int)generation.sequences)));
    return true;
}
