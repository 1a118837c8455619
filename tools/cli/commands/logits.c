#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/rows.h"
#include "cli/input.h"
#include "common/output.h"

#define LONGEST_QUOTE 40

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "logits are written as they lie in memory");

static bool fail_malformed_ids(struct job *job, const char *at)
{
    fail(&job->failure, "Give whole numbers with commas or spaces between them, such as 1,2,3.",
         "expected a token id, but found \"%.*s\"", LONGEST_QUOTE, at);
    job->failure.usage = job->options.ids != NULL;
    return false;
}

/* Also takes the brackets that `tenon tokenize` prints. */
static bool parse_ids(struct job *job, struct text text, struct tokens *tokens)
{
    *tokens = (struct tokens){.ids = pool_allocate(&job->pool, text.length / 2 + 1, sizeof *tokens->ids)};
    const char *at = text.data + strspn(text.data, BLANKS);
    const char *closing = *at == '[' ? "]" : "";
    at += strlen(closing);
    do {
        if (*at == ',' && tokens->count > 0)
            at++;
        char *end = NULL;
        const long long id = strtoll(at, &end, 10);
        if (end == at || (*end && !strchr(BLANKS ",]", *end)))
            return fail_malformed_ids(job, at);
        if (id < 0 || id > INT32_MAX)
            return fail(&job->failure, "Use the ids that `tenon tokenize` prints for this model.",
                        "token id %.*s is out of range", (int)(end - at), at);
        tokens->ids[tokens->count++] = (int32_t)id;
        at = end + strspn(end, BLANKS);
    } while (*at && *at != *closing);

    const char *rest = after_prefix(at, closing);
    return (rest && rest[strspn(rest, BLANKS)] == '\0') || fail_malformed_ids(job, at);
}

/* The library would refuse these too, but only after earlier rows had gone down a pipe. */
static bool check_ids(struct job *job, struct tokens tokens, uint32_t length)
{
    const uint32_t bound = tenon_model_logit_count(job->model);
    for (size_t i = 0; i < tokens.count; i++) {
        if ((uint32_t)tokens.ids[i] >= bound)
            return fail(&job->failure, "Use the ids that `tenon tokenize` prints for this model.",
                        "token id %" PRId32 " at position %zu is out of range: the vocabulary has %u ids, 0 to %u",
                        tokens.ids[i], i, bound, bound - 1);
    }
    return tokens.count <= length || fail(&job->failure, "Raise -c, or leave it out.",
                                          "%zu tokens do not fit a context of %u", tokens.count, length);
}

static bool write_logits(struct job *job, struct tokens tokens, struct output *output)
{
    if (isatty(output->descriptor))
        return fail(&job->failure, "Write them to a file or a pipe.", "logits are binary, and %s is a terminal",
                    output->name);
    struct rows rows;
    const uint32_t length = job->options.context.value ? (uint32_t)job->options.context.value : (uint32_t)tokens.count;
    if (!job_open_model(job) || !check_ids(job, tokens, length) || !rows_open(job, length, tokens.count, &rows))
        return false;

    for (size_t done = 0; done < tokens.count;) {
        const size_t count = rows_evaluate(job, &rows, tokens.ids + done, tokens.count - done);
        if (count == 0 || !output_write(output, rows.logits, count * rows.width * sizeof(float), &job->failure))
            return false;
        done += count;
        progress_show(&job->progress, "evaluating", PROGRESS_TOKENS, done, tokens.count);
    }
    return true;
}

bool command_logits(struct job *job)
{
    const struct options *options = &job->options;
    if (!options->ids == !options->file)
        return fail_usage(&job->failure, "give the token ids with either --ids 1,2,3 or -f FILE");
    if (!options->output)
        return fail_usage(&job->failure, "-o OUT is missing");

    struct text text = text_of(options->ids ? options->ids : "");
    struct tokens tokens;
    struct output output;
    if ((options->file && !read_text(options->file, &text, &job->pool, &job->failure)) ||
        !parse_ids(job, text, &tokens) || !output_open(&output, options->output, &job->pool, &job->failure))
        return false;
    return output_close(&output, write_logits(job, tokens, &output), &job->failure);
}
