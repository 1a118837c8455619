/* One run of a command. The job owns whatever is opened through it, so a command can return at any point. */
#ifndef TENON_TOOLS_CLI_JOB_H
#define TENON_TOOLS_CLI_JOB_H

#include <tenon/tenon.h>

#include "cli/options/options.h"
#include "cli/progress.h"
#include "common/text.h"
#include "hub/hub.h"
#include "store/catalog.h"

struct job {
    struct options options;
    struct pool pool;
    struct failure failure;
    struct progress progress;
    char *last_notice;
    struct catalog catalog; /* scanned for the first name that is no file */

    tenon_error *error;  /* for library calls to fill, and job_check() to read */
    tenon_status status; /* of the latest */
    tenon_runtime *runtime;
    tenon_vocab *vocab;
    tenon_model *model;
    tenon_context *context;
    struct hub_offers offers; /* that came with MODEL */
    tenon_image **images;
    size_t image_count;
};

struct tokens {
    int32_t *ids;
    size_t count;
};

/* Turns the result of a call that was given `&job->error` into the job's failure. */
bool job_check(struct job *job, tenon_status status);

/* The local path of MODEL, pulled if need be; NULL on failure. */
const char *job_model_path(struct job *job, enum hub_mode mode);

/* The same for any name. */
const char *job_resolve(struct job *job, const char *name, enum hub_mode mode, struct hub_offers *offers);

/* The model of a store or a listed folder that has this name, unless a file has it too; or NULL. */
const struct entry *job_find_listed(struct job *job, const char *name);

struct hub_observer job_hub_observer(struct job *job);

bool job_open_runtime(struct job *job);
bool job_open_vocab(struct job *job);
bool job_open_model(struct job *job);

/* As the command line has them. */
tenon_context_options job_context_options(struct job *job);

/* Loads the open model. */
bool job_open_context(struct job *job, const tenon_context_options *options);

/* Frees `text`. The result, NULL on failure, is kept by the pool. */
json_t *job_parse_report(struct job *job, tenon_text *text);

bool job_tokenize(struct job *job, const tenon_vocab *vocab, struct text text, uint32_t flags, struct tokens *tokens);

/* Appends tokens to the first sequence. `logits` gets the last `rows` rows. */
bool job_evaluate(struct job *job, const int32_t *ids, size_t count, size_t rows, float *logits);

void job_free(struct job *job);

#endif
