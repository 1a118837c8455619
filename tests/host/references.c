#include "host/references.h"

#include <math.h>
#include <stdlib.h>

#include "support/paths.h"

#define MOST_IDS 1024

const int32_t *read_ids(const char *path, uint32_t *count)
{
    int32_t *ids = kept_room(MOST_IDS * sizeof *ids);
    char *text = read_whole_file(path, NULL);
    *count = 0;
    do {
        cr_assert_lt(*count, MOST_IDS);
        ids[(*count)++] = (int32_t)strtol(text, &text, 10);
    } while (*text++ == ',');
    return ids;
}

struct reference read_reference(const char *folder)
{
    struct reference reference = {0};
    reference.ids = read_ids(format_text("%s/ids.txt", folder), &reference.count);
    size_t bytes = 0;
    reference.logits = (const float *)read_whole_file(format_text("%s/logits.f32", folder), &bytes);
    reference.width = (uint32_t)(bytes / sizeof(float) / reference.count);
    return reference;
}

double logit_error(const struct reference *reference, const float *logits, uint32_t first_row, uint32_t row_count)
{
    float largest = 0;
    for (size_t i = 0; i < (size_t)reference->count * reference->width; i++)
        largest = fmaxf(largest, fabsf(reference->logits[i]));

    const float *expected = reference->logits + (size_t)first_row * reference->width;
    float difference = 0;
    for (size_t i = 0; i < (size_t)row_count * reference->width; i++)
        difference = isfinite(logits[i]) ? fmaxf(difference, fabsf(logits[i] - expected[i])) : INFINITY;
    return difference / largest;
}

double feed_reference(tenon_context *context, uint32_t sequence, const struct reference *reference, uint32_t first,
                      uint32_t end, uint32_t batch)
{
    float *logits = calloc((size_t)reference->count * reference->width, sizeof *logits);
    cr_assert_not_null(logits);
    for (uint32_t row = first; row < end; row += batch) {
        const uint32_t count = end - row < batch ? end - row : batch;
        const tenon_run run = {.size = sizeof run,
                               .sequence = sequence,
                               .tokens = reference->ids + row,
                               .token_count = count,
                               .logit_rows = count,
                               .logits = logits + (size_t)(row - first) * reference->width};
        ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    }
    const double error = logit_error(reference, logits, first, end - first);
    free(logits);
    return error;
}
