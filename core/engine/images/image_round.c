#include "engine/images/image_round.h"

#include "engine/context.h"
#include "engine/replies/prefix.h"

/* The image that the job's next token belongs to, or NULL. */
static const struct image_span *due_image(const struct job *job)
{
    const struct image_span *span = chat_prompt_next_image(&job->generation.prompt, job->sequence->length);
    return span && span->start <= job->sequence->length ? span : NULL;
}

/* The encoder keeps the rows of one image, so one that is under way goes on before another starts. */
static struct job *choose_job(struct sequences *sequences, struct job_list *jobs)
{
    struct job *first = NULL;
    struct job *job = NULL;
    TAILQ_FOREACH (job, jobs, link) {
        /* While it waited for its turn, another job may have computed the same image. */
        if (!job->has_computed && due_image(job))
            prefix_reuse(sequences, job);
        const struct image_span *span = due_image(job);
        if (span && span->start < job->sequence->length)
            return job;
        if (span && !first)
            first = job;
    }
    return first;
}

bool image_round_compute(tenon_context *context, struct job_list *jobs)
{
    struct job *job = choose_job(&context->sequences, jobs);
    if (!job)
        return false;
    const struct generation *generation = &job->generation;
    const struct image_span *span = due_image(job);
    const uint32_t length = job->sequence->length;
    job->has_computed = true;
    job->failure.code = viewer_step(context, generation->totals.sequence, generation->attachments.images[span->image],
                                    length - span->start, &job->failure);
    prefix_keep(&context->sequences, job, length);

    /* The next request may well ask something else about the same image. */
    if (job->sequence->length == span->end)
        sequence_checkpoint(&context->sequences, job->sequence, span->end, CHECKPOINT_BRANCH);
    return true;
}
