#include "text/tokenizer/custom.h"

#include <inttypes.h>
#include <string.h>

#include "model/limits.h"
#include "sdk/checked.h"

#define MOST_IDS_PER_BYTE 16

#define PLUGIN_REMEDY "update the architecture plugin, or tell its author"

/* One call, with room for `capacity` ids at the end of `ids`. */
static tenon_status call_encode(const struct tokenizer *tokenizer, const char *text, size_t length, tenon_bytes *ids,
                                uint64_t capacity, uint64_t *count, tenon_fault *fault)
{
    int32_t *room = tenon_bytes_extend(ids, tenon_product(capacity, sizeof *room));
    if (!room)
        return tenon_fail_memory(fault, "token ids");
    memset(room, 0xFF, capacity * sizeof *room); /* so that an id that is never written is out of range */

    tenon_fault reported;
    reported.cause[0] = reported.remedy[0] = '\0';
    *count = 0;
    const tenon_status status =
        tokenizer->custom.encode(tokenizer->custom_state, text, length, room, capacity, count, &reported);
    if (status == TENON_OK || (status == TENON_ERR_TOO_SMALL && *count > capacity))
        return TENON_OK;
    tenon_fault_terminate(&reported);
    return tenon_fail(fault, status, reported.remedy[0] ? reported.remedy : PLUGIN_REMEDY,
                      "the plugin's tokenizer failed: %s", reported.cause[0] ? reported.cause : "it gave no reason");
}

static tenon_status check_ids(const struct vocabulary *vocabulary, const int32_t *ids, uint64_t count,
                              tenon_fault *fault)
{
    for (uint64_t i = 0; i < count; i++) {
        if ((uint32_t)ids[i] >= vocabulary->size)
            return tenon_fail(fault, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                              "the plugin's tokenizer gave the id %d, and the vocabulary has %u tokens", ids[i],
                              vocabulary->size);
        if (vocabulary->tokens[ids[i]].type == TENON_TOKEN_CONTROL && ids[i] != vocabulary->unknown)
            return tenon_fail(fault, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                              "the plugin's tokenizer gave the control token %d for ordinary text", ids[i]);
    }
    return TENON_OK;
}

tenon_status custom_encode(const struct tokenizer *tokenizer, const char *text, size_t length, tenon_bytes *ids,
                           tenon_fault *fault)
{
    const size_t start = ids->length;
    uint64_t capacity = length + 1;
    uint64_t count = 0;
    TENON_TRY(call_encode(tokenizer, text, length, ids, capacity, &count, fault));
    if (count > capacity && count <= tenon_product(capacity, MOST_IDS_PER_BYTE)) {
        capacity = count;
        tenon_bytes_truncate(ids, start);
        TENON_TRY(call_encode(tokenizer, text, length, ids, capacity, &count, fault));
    }
    if (count > capacity)
        return tenon_fail(fault, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                          "the plugin's tokenizer wants %" PRIu64 " ids for %zu bytes of text", count, length);
    tenon_bytes_truncate(ids, start + count * sizeof(int32_t));
    return check_ids(&tokenizer->vocabulary, (const int32_t *)(ids->data + start), count, fault);
}

tenon_status custom_append_token(const struct tokenizer *tokenizer, int32_t id, tenon_bytes *text, tenon_fault *fault)
{
    uint64_t length = 0;
    const char *bytes = tokenizer->custom.token_bytes(tokenizer->custom_state, id, &length);
    if ((!bytes && length > 0) || length > MOST_STRING_BYTES)
        return tenon_fail(fault, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                          "the plugin's tokenizer has no usable bytes for token %d, of length %" PRIu64, id, length);
    tenon_bytes_append(text, bytes, length);
    return TENON_OK;
}
