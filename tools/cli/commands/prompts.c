/* tokenize and template: the two steps from a request to ids. */
#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"

bool command_tokenize(struct job *job)
{
    const struct options *options = &job->options;
    if (!options->prompt == !options->file)
        return fail_usage(&job->failure, "give the text with either -f FILE or -p TEXT");
    struct text text = text_of(options->prompt ? options->prompt : "");
    if (options->file && !read_bytes(options->file, &text, &job->pool, &job->failure))
        return false;
    if (marked_encoding(text))
        print_notice("the text starts with a %s byte-order mark; its bytes are tokenized as they are",
                     marked_encoding(text));
    else if (!check_text(text, "the text", &job->failure))
        print_notice("%s; it is tokenized all the same", job->failure.cause);

    struct tokens tokens;
    const uint32_t flags = (options->bos ? TENON_TEXT_ADD_BOS : 0U) | (options->special ? TENON_TEXT_CONTROL : 0U);
    if (!job_open_vocab(job) || !job_tokenize(job, job->vocab, text, flags, &tokens))
        return false;
    putchar('[');
    for (size_t i = 0; i < tokens.count; i++)
        printf("%s%" PRId32, i ? ", " : "", tokens.ids[i]);
    puts("]");
    return true;
}

bool command_template(struct job *job)
{
    const struct options *options = &job->options;
    if (!options->request)
        return fail_usage(&job->failure, "--request FILE is missing");
    if (!options->model && !options->template_file)
        return fail_usage(&job->failure, "give MODEL or --template-file FILE");

    struct text request;
    struct text source = {0};
    if (!read_text(options->request, &request, &job->pool, &job->failure) ||
        (options->template_file && !read_text(options->template_file, &source, &job->pool, &job->failure)) ||
        (options->model && !job_open_vocab(job)))
        return false;

    tenon_text *prompt = NULL;
    if (!job_check(job, tenon_render_prompt(job->vocab, source.data, source.length, request.data, request.length,
                                            &prompt, &job->error)))
        return false;
    print_result((struct text){tenon_text_data(prompt), tenon_text_length(prompt)});
    tenon_text_free(prompt);
    return true;
}
