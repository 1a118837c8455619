/* Sets a plan beside the peak resident memory of a process that follows it, with every sequence full of random tokens.
 * Fails if they differ by more than 5% + 48 MiB. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tenon/tenon.h>

#include "support/random.h"

#define MIB (1024.0 * 1024.0)
#define LOGIT_ROWS 16

static tenon_error *error;

static void check(tenon_status status)
{
    if (status == TENON_OK)
        return;
    fprintf(stderr, "%s\n%s\n", tenon_error_cause(error), tenon_error_remedy(error));
    exit(1);
}

static double status_mib(const char *key)
{
    FILE *file = fopen("/proc/self/status", "re");
    char line[256];
    double kib = 0;
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtod(line + strlen(key), NULL);
    }
    if (file)
        fclose(file);
    return kib / 1024;
}

static void show(const char *moment)
{
    printf("%-12s peak %7.1f MiB; now %7.1f anonymous, %7.1f of files\n", moment, status_mib("VmHWM:"),
           status_mib("RssAnon:"), status_mib("RssFile:"));
}

static double planned_mib(const tenon_text *plan, const char *field)
{
    return strtod(strchr(strstr(tenon_text_data(plan), field), ':') + 1, NULL) / MIB;
}

static void fill(tenon_context *context, uint32_t sequence, uint32_t token_count)
{
    const uint32_t length = tenon_context_length(context);
    const uint32_t rows = length < LOGIT_ROWS ? length : LOGIT_ROWS;
    int32_t *tokens = calloc(length, sizeof *tokens);
    float *logits = calloc((size_t)rows * token_count, sizeof *logits);
    if (!tokens || !logits)
        exit(1);
    uint64_t seed = sequence;
    for (uint32_t i = 0; i < length; i++)
        tokens[i] = (int32_t)random_below(&seed, token_count);
    const tenon_run run = {.size = sizeof run,
                           .sequence = sequence,
                           .tokens = tokens,
                           .token_count = length,
                           .logit_rows = rows,
                           .logits = logits};
    check(tenon_evaluate(context, &run, 1, sizeof run, &error));
    free(tokens);
    free(logits);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: %s MODEL CONTEXT [SEQUENCES]\n", argv[0]);
        return 2;
    }
    const tenon_model_options on_host = {.size = sizeof on_host, .device = "cpu"};
    const tenon_context_options options = {.size = sizeof options,
                                           .length = (uint32_t)strtoul(argv[2], NULL, 10),
                                           .sequences = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 1};
    tenon_runtime *runtime = NULL;
    tenon_model *model = NULL;
    tenon_text *plan = NULL;
    check(tenon_runtime_create(NULL, &runtime, &error));
    check(tenon_model_open(runtime, argv[1], &on_host, &model, &error));
    check(tenon_model_plan(model, &options, &plan, &error));
    printf("planned in %.3f s of CPU time\n", (double)clock() / CLOCKS_PER_SEC);
    show("planned");

    const tenon_vocab *vocab = NULL;
    tenon_context *context = NULL;
    check(tenon_context_create(model, &options, &context, &error));
    show("loaded");
    check(tenon_model_vocab(model, &vocab, &error));
    show("vocabulary");
    for (uint32_t sequence = 0; sequence < options.sequences; sequence++)
        fill(context, sequence, tenon_model_logit_count(model));
    show("full");

    const double total = planned_mib(plan, "\"total\"");
    const double excess = status_mib("VmHWM:") - total;
    const double bound = 0.05 * total + 48;
    printf("total %.1f MiB (weights %.1f, state %.1f, scratch %.1f); the peak is off by %+.1f, and may be by %.1f\n",
           total, planned_mib(plan, "\"weights\""), planned_mib(plan, "\"state\""), planned_mib(plan, "\"scratch\""),
           excess, bound);
    tenon_text_free(plan);
    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
    return excess > bound || excess < -bound;
}
