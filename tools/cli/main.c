#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/table.h"
#include "cli/options/stored.h"
#include "cli/options/suggestion.h"
#include "cli/terminal.h"

#define EXIT_USAGE 2

static void print_overview(FILE *stream)
{
    fputs("tenon runs language models.\n\nUsage: tenon COMMAND [OPTIONS]\n\nCommands:\n", stream);
    for (const struct command *command = command_table; command->name; command++) {
        if (command->summary)
            fprintf(stream, "  %-12s%s\n", command->name, command->summary);
    }
    fputs("\nA MODEL is a GGUF file, a safetensors folder, a listed name or hf.co/OWNER/REPO[:QUANT]:\n"
          "  tenon run hf.co/HuggingFaceTB/SmolLM2-135M-Instruct \"Why is the sky blue?\"\n\n"
          "`tenon COMMAND --help` lists a command's options; `tenon --version` the release.\n",
          stream);
}

static void print_help(const struct command *command)
{
    printf("Usage: tenon %s%s [OPTIONS]\n\n%s.\n%s\n\nOptions:\n", command->name, command->operands,
           command->summary ? command->summary : "Not for users", command->details);
    options_print_help(command->bit);
}

static const struct command *find_command(struct job *job, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct command *command = command_table; command->name; command++) {
        if (strcmp(command->name, name) == 0)
            return command;
        suggestion_consider(&suggestion, command->name);
    }
    if (name[0] == '-')
        fail_usage(&job->failure, "a command comes before options, as in `tenon run %s ...`", name);
    else
        fail_usage(&job->failure, "unknown command \"%s\"%s", name, suggestion_text(&suggestion, &job->pool));
    return NULL;
}

/* `words` has at least one. Sets `*command` if they name one. */
static bool perform(struct job *job, char *const *words, const struct command **command)
{
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "version") == 0) {
        printf("tenon %s (ABI revision %u)\n", tenon_version(), tenon_abi_revision());
        return true;
    }
    const bool help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0;
    if (help && !words[1]) {
        print_overview(stdout);
        return true;
    }
    *command = find_command(job, words[help ? 1 : 0]);
    if (!*command || (!help && !options_parse((*command)->bit, words + 1, &job->options, &job->pool, &job->failure)))
        return false;
    if (help || job->options.help) {
        print_help(*command);
        return true;
    }
    adopt_stored_settings(job, (*command)->bit);
    return (*command)->perform(job);
}

static void prepare_streams(void)
{
    /* A write that fails is reported like any other failure. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* A closed stream must go on failing, and not become the next file that is opened. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

int main(int count, char **words)
{
    prepare_streams();
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    struct job job = {0};
    const struct command *command = NULL;
    const bool done = perform(&job, words + 1, &command) && flush_results(&job.failure);
    progress_end(&job.progress);
    if (!done)
        print_failure(&job.failure);
    if (!done && job.failure.usage)
        fprintf(stderr, "  See `tenon %s%s--help`.\n", command ? command->name : "", command ? " " : "");

    const int status = done ? EXIT_SUCCESS : job.failure.usage ? EXIT_USAGE : EXIT_FAILURE;
    job_free(&job);
    return status;
}
