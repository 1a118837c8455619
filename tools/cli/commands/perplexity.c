#include <math.h>
#include <sys/param.h>

#include "cli/commands/commands.h"
#include "cli/commands/rows.h"
#include "cli/input.h"
#include "cli/terminal.h"

#define USUAL_WINDOW 4096

struct score {
    double loss; /* the sum of negative log probabilities */
    size_t scored;
    size_t windows;
};

static double negative_log_probability(const float *logits, size_t width, int32_t id)
{
    float greatest = logits[0];
    for (size_t i = 1; i < width; i++)
        greatest = MAX(greatest, logits[i]);
    double sum = 0;
    for (size_t i = 0; i < width; i++)
        sum += expf(logits[i] - greatest);
    return log(sum) + greatest - logits[id];
}

/* Each token predicts the next, so the window's last is never evaluated. */
static bool score_window(struct job *job, const struct rows *rows, struct tokens text, size_t start, size_t end,
                         struct score *score)
{
    if (!job_check(job, tenon_sequence_truncate(job->context, 0, 0, NULL, &job->error)))
        return false;
    for (size_t at = start; at + 1 < end;) {
        const size_t count = rows_evaluate(job, rows, text.ids + at, end - 1 - at);
        if (count == 0)
            return false;
        for (size_t row = 0; row < count; row++) {
            const int32_t next = text.ids[at + row + 1];
            if ((size_t)next >= rows->width)
                return fail(&job->failure, "Use a model whose tokenizer matches its weights.",
                            "the text has token id %d, but the model has logits for only %zu ids", next, rows->width);
            score->loss += negative_log_probability(rows->logits + row * rows->width, rows->width, next);
        }
        score->scored += count;
        at += count;
        progress_show(&job->progress, "scoring", PROGRESS_TOKENS, at, text.count);
    }
    score->windows++;
    return true;
}

static size_t window_length(const struct job *job)
{
    const size_t trained = tenon_model_trained_length(job->model);
    if (job->options.context.value > 0)
        return (size_t)job->options.context.value;
    return trained > 1 ? MIN(trained, USUAL_WINDOW) : USUAL_WINDOW;
}

static bool report(struct job *job, const struct score *score, size_t tokens, size_t window)
{
    const double loss = score->loss / (double)score->scored;
    const double perplexity = exp(loss);
    if (!isfinite(perplexity))
        return fail(&job->failure, "The model's weights are probably damaged.",
                    "the perplexity is too large to state: the mean loss is %g", loss);
    if (job->options.json)
        print_json(
            pool_json(&job->pool, json_pack("{s:f, s:f, s:I, s:I, s:I, s:I}", "perplexity", perplexity, "loss", loss,
                                            "tokens", (json_int_t)tokens, "scored", (json_int_t)score->scored,
                                            "windows", (json_int_t)score->windows, "context", (json_int_t)window)));
    else
        printf("perplexity %.4f (%zu of %zu tokens scored, in windows of %zu)\n", perplexity, score->scored, tokens,
               window);
    return true;
}

bool command_perplexity(struct job *job)
{
    if (!job->options.file)
        return fail_usage(&job->failure, "-f FILE is missing");
    if (job->options.context.value == 1)
        return fail_usage(&job->failure, "a window's first token is not scored, so -c must be at least 2");

    struct text text;
    struct tokens tokens;
    const tenon_vocab *vocab = NULL;
    if (!read_text(job->options.file, &text, &job->pool, &job->failure) || !job_open_model(job) ||
        !job_check(job, tenon_model_vocab(job->model, &vocab, &job->error)) ||
        !job_tokenize(job, vocab, text, TENON_TEXT_ADD_BOS, &tokens))
        return false;
    if (tokens.count < 2)
        return fail(&job->failure, "Give a longer text.", "perplexity needs at least 2 tokens, and %s has %zu",
                    job->options.file, tokens.count);

    struct rows rows;
    const size_t window = window_length(job);
    const size_t longest = MIN(window, tokens.count);
    if (!rows_open(job, (uint32_t)longest, longest, &rows))
        return false;
    struct score score = {0};
    for (size_t start = 0; start + 1 < tokens.count; start += window) {
        if (!score_window(job, &rows, tokens, start, MIN(start + window, tokens.count), &score))
            return false;
    }
    progress_end(&job->progress);
    return report(job, &score, tokens.count, window);
}
