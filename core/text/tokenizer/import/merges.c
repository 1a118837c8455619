/* The merges, which tokenizer.json gives as "LEFT RIGHT" or as ["LEFT", "RIGHT"]. */
#include <string.h>

#include "sdk/datum.h"
#include "text/tokenizer/import/import.h"

static tenon_status read_merge(const struct import *import, const json_t *merge, tenon_arena *joined,
                               tenon_datum *datum)
{
    if (json_is_string(merge)) {
        *datum = tenon_text_datum(json_string_value(merge), json_string_length(merge));
        return TENON_OK;
    }
    const json_t *left = json_array_get(merge, 0);
    const json_t *right = json_array_get(merge, 1);
    if (json_array_size(merge) != 2 || !json_is_string(left) || !json_is_string(right))
        return import_damaged(import, "a merge is neither a string nor two strings");

    const size_t cut = json_string_length(left);
    const size_t length = cut + 1 + json_string_length(right);
    char *text = tenon_arena_allocate(joined, length, 1);
    if (!text)
        return tenon_fail_memory(import->fault, "the vocabulary's merges");
    memcpy(text, json_string_value(left), cut);
    text[cut] = ' ';
    memcpy(text + cut + 1, json_string_value(right), length - cut - 1);
    *datum = tenon_text_datum(text, length);
    return TENON_OK;
}

tenon_status import_merges(struct import *import)
{
    const json_t *merges = json_object_get(import->model, "merges");
    if (!json_is_array(merges))
        return import_damaged(import, "model.merges is not a list");

    tenon_arena joined = {0};
    tenon_bytes list = {0};
    const size_t count = json_array_size(merges);
    tenon_datum *data = tenon_bytes_extend(&list, count * sizeof *data);
    tenon_status status = TENON_OK;
    for (size_t i = 0; data && status == TENON_OK && i < count; i++)
        status = read_merge(import, json_array_get(merges, i), &joined, &data[i]);
    if (status == TENON_OK)
        status = import_set_list(import, TENON_KEY_MERGES, &list);
    tenon_bytes_free(&list);
    tenon_arena_free(&joined);
    return status;
}
