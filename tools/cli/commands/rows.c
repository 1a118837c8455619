#include "cli/commands/rows.h"

#include <sys/param.h>

#define USUAL_BATCH 512
#define USUAL_BUFFER_BYTES ((size_t)128 << 20)

bool rows_open(struct job *job, uint32_t length, size_t longest, struct rows *rows)
{
    const size_t width = tenon_model_logit_count(job->model);
    const size_t usual = MIN(MAX(USUAL_BUFFER_BYTES / (width * sizeof(float)), 1), USUAL_BATCH);
    const size_t batch = MIN(job->options.batch.given ? (size_t)job->options.batch.value : usual, longest);
    *rows = (struct rows){.width = width, .capacity = batch};
    tenon_context_options context = job_context_options(job);
    context.length = length;
    context.step_tokens = context.step_outputs = (uint32_t)batch;
    if (!job_open_context(job, &context))
        return false;
    rows->logits = pool_allocate(&job->pool, batch, width * sizeof(float));
    return true;
}

size_t rows_evaluate(struct job *job, const struct rows *rows, const int32_t *ids, size_t count)
{
    const size_t batch = MIN(count, rows->capacity);
    return job_evaluate(job, ids, batch, batch, rows->logits) ? batch : 0;
}
