/* Making room among a prompt's tokens for its images. */
#include "text/prompt/images.h"

#include "text/chat/parts.h"

/* Far more than any context holds, but little enough to count. */
#define MOST_EXPANDED_TOKENS (UINT32_C(1) << 25)

static void append_id(tenon_bytes *ids, int32_t id)
{
    tenon_bytes_append(ids, &id, sizeof id);
}

static tenon_status check_counts(const struct image_marks *marks, const tenon_bytes *order, const tenon_bytes *ids,
                                 tenon_fault *fault)
{
    size_t placeholders = 0;
    for (size_t i = 0; i < id_count(ids); i++)
        placeholders += ((const int32_t *)ids->data)[i] == marks->ids[MARKER_PLACEHOLDER];
    if (placeholders != id_count(order))
        return tenon_fail(fault, TENON_ERR_INVALID, "give one image for each",
                          "the prompt has the token %s %zu times, but %zu images",
                          marks->images->markers[MARKER_PLACEHOLDER], placeholders, id_count(order));

    uint64_t tokens = 0;
    for (size_t i = 0; i < id_count(order); i++)
        tokens += marks->images->token_counts[((const uint32_t *)order->data)[i]];
    if (tokens > MOST_EXPANDED_TOKENS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "send fewer", "the images have more than %u tokens",
                          MOST_EXPANDED_TOKENS);
    return TENON_OK;
}

/* Some templates write the opening and the closing token themselves. */
tenon_status images_expand(const struct image_marks *marks, const tenon_bytes *order, tenon_bytes *ids,
                           tenon_bytes *spans, tenon_fault *fault)
{
    TENON_TRY(check_counts(marks, order, ids, fault));
    const int32_t *tokens = (const int32_t *)ids->data;
    const uint32_t *next_image = (const uint32_t *)order->data;
    tenon_bytes expanded = {0};
    if (spans)
        tenon_bytes_truncate(spans, 0);
    for (size_t i = 0; i < id_count(ids); i++) {
        if (tokens[i] != marks->ids[MARKER_PLACEHOLDER]) {
            append_id(&expanded, tokens[i]);
            continue;
        }
        if (i == 0 || tokens[i - 1] != marks->ids[MARKER_OPENING])
            append_id(&expanded, marks->ids[MARKER_OPENING]);
        struct image_span span = {.start = (uint32_t)id_count(&expanded), .image = *next_image++};
        span.end = span.start + marks->images->token_counts[span.image];
        for (uint32_t token = span.start; token < span.end; token++)
            append_id(&expanded, tokens[i]);
        if (i + 1 == id_count(ids) || tokens[i + 1] != marks->ids[MARKER_CLOSING])
            append_id(&expanded, marks->ids[MARKER_CLOSING]);
        if (spans)
            tenon_bytes_append(spans, &span, sizeof span);
    }
    tenon_bytes_free(ids);
    *ids = expanded;
    return expanded.failed || (spans && spans->failed) ? tenon_fail_memory(fault, "a prompt") : TENON_OK;
}
