#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/suggestion.h"
#include "cli/terminal.h"

#define EXIT_USAGE 2

struct command {
    const char *name;
    enum command_bit bit;
    bool (*perform)(struct job *job);
    const char *operands;
    const char *summary; /* NULL for a command that is not listed */
    const char *details;
};

static const struct command commands[] = {
    {"run", RUN, command_run, " MODEL [PROMPT]", "Answer a prompt, or chat",
     "Without a prompt, reads one from standard input, or chats if that is a terminal.\n"
     "Reasoning goes to standard error. Sampling defaults to what the model's file recommends."},
    {"embed", EMBED, command_embed, " MODEL [TEXT...]", "Print the embeddings of texts",
     "Prints a JSON array for each input, a line each. Without inputs, reads standard input."},
    {"serve", SERVE, command_serve, " [MODEL...]", "Serve models to OpenAI, Anthropic and Ollama clients",
     "Loads each MODEL at once, and those of `tenon list` when a request names them.\n"
     "A browser gets a chat at the same address. TENON_API_KEY sets a key."},
    {"worker", SERVE, command_worker, "", NULL, "`tenon serve` starts one for each model."},
    {"pull", PULL, command_pull, " NAME", "Download a model and print its path",
     "NAME is hf.co/OWNER/REPO[:QUANT], or a name in Ollama's registry such as qwen3:4b.\n"
     "Brings the copy up to date, and verifies what is already there.\n"
     "Reads HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and the proxy variables."},
    {"list", LIST, command_list, "", "List the models on this machine",
     "Looks in tenon's store, Ollama's, the Hugging Face cache and the folders of TENON_MODELS."},
    {"cp", COPY, command_cp, " NAME NEW", "Give a model another name", "No weights are copied."},
    {"rm", REMOVE, command_rm, " NAME...", "Remove models that tenon pulled or named",
     "Ollama's store and plain folders are never changed."},
    {"show", SHOW, command_show, " MODEL", "Describe a model's files", "Reads headers only, and needs no plugin."},
    {"check", CHECK, command_check, " MODEL", "List every fault in a model's files",
     "Reads every byte. The exit status is 0 only if there is no fault, and then the model loads."},
    {"convert", CONVERT, command_convert, " MODEL -o OUT", "Write a model as one GGUF file",
     "Takes a safetensors folder or any GGUF file, and writes what llama.cpp reads.\n"
     "OUT appears only when it is whole."},
    {"quantize", QUANTIZE, command_quantize, " MODEL OUT TYPE", "Write a model in another type",
     "TYPE is F32, F16, BF16, Q8_0, Q6_K, Q5_K_M, Q5_K_S, Q4_K_M, Q4_K_S, Q3_K_L, Q3_K_M, Q3_K_S,\n"
     "Q2_K, Q2_K_S, Q5_1, Q5_0, Q4_1, Q4_0, IQ4_NL, IQ4_XS, MXFP4 or MXFP4_MOE."},
    {"plugins", PLUGINS, command_plugins, "", "List the plugins, and why any is unusable",
     "TENON_PLUGIN_PATH adds folders to the search."},
    {"devices", DEVICES, command_devices, "", "List the devices, the best first", "--device takes these names."},
    {"plan", PLAN, command_plan, " MODEL", "Tell how much memory a model would take, and where",
     "Reads headers only. Give it the options that `tenon run` would get."},
    {"tokenize", TOKENIZE, command_tokenize, " MODEL -f FILE", "Print a text's token ids",
     "Takes the bytes exactly as they are, and prints a JSON array."},
    {"template", TEMPLATE, command_template, " [MODEL] --request FILE", "Print the prompt for a chat request",
     "Without MODEL, --template-file is needed, and BOS and EOS are empty."},
    {"logits", LOGITS, command_logits, " MODEL --ids 1,2,3 -o OUT", "Write the logits at every position",
     "Writes little-endian float32, one row per id. The context defaults to the ids."},
    {"perplexity", PERPLEXITY, command_perplexity, " MODEL -f FILE", "Measure how well a model predicts a text",
     "Cuts the text into windows of -c tokens (default: the trained length, up to\n"
     "4096), and scores every token but the first of each."},
    {"bench", BENCH, command_bench, " MODEL", "Measure tokens per second",
     "Times what llama-bench times: a random prompt, and single-token steps."},
};

static void print_overview(FILE *stream)
{
    fputs("tenon runs language models.\n\nUsage: tenon COMMAND [OPTIONS]\n\nCommands:\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].summary)
            fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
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
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
        suggestion_consider(&suggestion, commands[i].name);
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
