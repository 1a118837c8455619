#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"

/* Short inputs share a step, as far as their sequences together hold no more than one usual context. */
#define USUAL_TOKENS 8192
#define MOST_SEQUENCES 32

static const struct pooling {
    const char *name;
    uint32_t kind;
} poolings[] = {
    {"last", TENON_POOLING_LAST}, {"mean", TENON_POOLING_MEAN}, {"first", TENON_POOLING_FIRST},
    {"cls", TENON_POOLING_FIRST}, {"none", TENON_POOLING_NONE},
};

struct inputs {
    tenon_embed_input *list;
    uint32_t count;
};

bool read_pooling(struct job *job, uint32_t *kind)
{
    const char *name = job->options.pooling;
    for (size_t i = 0; name && i < COUNT_OF(poolings); i++) {
        if (strcmp(poolings[i].name, name) == 0)
            *kind = poolings[i].kind;
    }
    return !name || *kind || fail_usage(&job->failure, "--pooling takes last, mean, first or none, not \"%s\"", name);
}

static const char *pooling_name(uint32_t kind)
{
    for (size_t i = 0; i < COUNT_OF(poolings); i++) {
        if (poolings[i].kind == kind)
            return poolings[i].name;
    }
    return "other";
}

/* Where only blanks are left. */
static const char *end_of_words(struct text text)
{
    while (text.length > 0 && strchr(BLANKS, text.data[text.length - 1]))
        text.length--;
    return text.data + text.length;
}

static size_t piece_length(const char *text, const char *separator)
{
    const char *end = *separator ? strstr(text, separator) : NULL;
    return end ? (size_t)(end - text) : strlen(text);
}

static size_t count_pieces(const char *text, const char *end, const char *separator)
{
    size_t count = 0;
    for (; text < end; count++) {
        text += piece_length(text, separator);
        text += *text ? strlen(separator) : 0;
    }
    return count;
}

/* A blank input is refused, since skipping it would put the vectors out of step with the lines. */
static bool add_input(struct job *job, struct inputs *inputs, const char *text, size_t length)
{
    if (strspn(text, BLANKS) >= length)
        return fail(&job->failure, "Remove it. For a file that is one input, give --separator \"\".",
                    "input %u is blank", inputs->count + 1);
    inputs->list[inputs->count++] =
        (tenon_embed_input){.size = sizeof(tenon_embed_input), .text = text, .text_len = length};
    return true;
}

static bool read_inputs(struct job *job, struct inputs *inputs)
{
    const struct texts given = job->options.inputs;
    const char *separator = job->options.separator ? job->options.separator : "\n";
    const char *path = job->options.file ? job->options.file : given.count == 0 && !isatty(STDIN_FILENO) ? "-" : NULL;
    struct text file = text_of("");
    if (path && !read_message(path, &file, &job->pool, &job->failure))
        return false;
    const char *end = end_of_words(file);
    const size_t count = given.count + count_pieces(file.data, end, separator);
    if (count == 0)
        return path ? fail(&job->failure, "Give some text.", "there is nothing to embed: the input is empty")
                    : fail_usage(&job->failure, "give TEXT or -f FILE");

    inputs->list = pool_allocate(&job->pool, count, sizeof *inputs->list);
    for (size_t i = 0; i < given.count; i++) {
        const struct text text = text_of(given.list[i]);
        if (!check_text(text, "an input", &job->failure) || !add_input(job, inputs, text.data, text.length))
            return false;
    }
    for (const char *rest = file.data; rest < end; rest += *rest ? strlen(separator) : 0) {
        const size_t length = piece_length(rest, separator);
        if (!add_input(job, inputs, rest, length))
            return false;
        rest += length;
    }
    return true;
}

/* The context defaults to the longest input, up to the trained length. */
static bool open_context(struct job *job, const struct inputs *inputs)
{
    const tenon_vocab *vocab = NULL;
    if (!job_check(job, tenon_model_vocab(job->model, &vocab, &job->error)))
        return false;
    tenon_context_options context = job_context_options(job);
    context.output = "hidden";
    if (context.length == 0) {
        const uint32_t flags = TENON_TEXT_ADD_BOS | (job->options.special ? TENON_TEXT_CONTROL : 0U);
        uint64_t longest = 1;
        for (uint32_t i = 0; i < inputs->count; i++) {
            uint64_t count = 0;
            tenon_tokenize(vocab, inputs->list[i].text, inputs->list[i].text_len, flags, NULL, 0, &count, NULL);
            longest = MAX(longest, count);
        }
        const uint32_t trained = tenon_model_trained_length(job->model);
        context.length = (uint32_t)MIN(longest, trained ? trained : USUAL_TOKENS);
    }
    if (context.sequences == 0)
        context.sequences = MAX(MIN(USUAL_TOKENS / context.length, MIN(inputs->count, MOST_SEQUENCES)), 1);
    return job_open_context(job, &context);
}

/* Nine digits give back the same float. */
static void print_vectors(const tenon_embedding *embedding)
{
    const bool nests = embedding->pooling == TENON_POOLING_NONE;
    const float *value = embedding->values;
    fputs(nests ? "[" : "", stdout);
    for (uint32_t row = 0; row < embedding->rows; row++) {
        fputs(row ? ", [" : "[", stdout);
        for (uint32_t i = 0; i < embedding->dimensions; i++)
            printf("%s%.9g", i ? ", " : "", *value++);
        putchar(']');
    }
    fputs(nests ? "]" : "", stdout);
}

static void print_report(const tenon_embeddings *embeddings, uint32_t count)
{
    const tenon_embedding *first = tenon_embeddings_get(embeddings, 0);
    printf("{\"pooling\": \"%s\", \"dimensions\": %u, \"data\": [", pooling_name(first->pooling), first->dimensions);
    for (uint32_t i = 0; i < count; i++) {
        const tenon_embedding *embedding = tenon_embeddings_get(embeddings, i);
        printf("%s\n{\"tokens\": %u, \"cut_tokens\": %u, \"embedding\": ", i ? "," : "", embedding->tokens,
               embedding->cut_tokens);
        print_vectors(embedding);
        putchar('}');
    }
    puts("]}");
}

static void print_lines(const tenon_embeddings *embeddings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const tenon_embedding *embedding = tenon_embeddings_get(embeddings, i);
        if (embedding->cut_tokens > 0)
            print_notice("input %u is cut from %u tokens to %u", i + 1, embedding->tokens + embedding->cut_tokens,
                         embedding->tokens);
        print_vectors(embedding);
        putchar('\n');
    }
}

static int32_t show_embedding(void *progress, uint64_t done, uint64_t total)
{
    progress_show(progress, "embedding", PROGRESS_TOKENS, done, total);
    return 0;
}

bool command_embed(struct job *job)
{
    const struct options *options = &job->options;
    tenon_embed_options settings = {
        .size = sizeof settings,
        .dimensions = (uint32_t)options->dimensions.value,
        .flags = (options->unnormalized ? TENON_EMBED_UNNORMALIZED : 0U) |
                 (options->truncate ? TENON_EMBED_TRUNCATE : 0U) | (options->special ? TENON_EMBED_CONTROL : 0U),
        .progress = show_embedding,
        .progress_user = &job->progress,
    };
    struct inputs inputs = {0};
    tenon_embeddings *embeddings = NULL;
    if (!read_pooling(job, &settings.pooling) || !read_inputs(job, &inputs) || !job_open_model(job) ||
        !open_context(job, &inputs) ||
        !job_check(job, tenon_embed(job->context, inputs.list, inputs.count, sizeof *inputs.list, &settings,
                                    &embeddings, &job->error)))
        return false;
    progress_end(&job->progress);
    if (options->json)
        print_report(embeddings, inputs.count);
    else
        print_lines(embeddings, inputs.count);
    tenon_embeddings_free(embeddings);
    return true;
}
