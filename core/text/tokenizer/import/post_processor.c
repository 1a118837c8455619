/* Whether BOS and EOS are added. As in transformers, the post-processor alone decides: tokenizer_config.json's
 * add_bos_token counts only where there is no tokenizer.json. */
#include "sdk/arch/keys.h"
#include "text/tokenizer/import/import.h"

static tenon_status visit_template(struct import *import, const json_t *step)
{
    const json_t *items = json_object_get(step, "single");
    size_t text_count = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (json_object_get(item, "Sequence")) {
            text_count++;
            continue;
        }
        const char *name = member_string(json_object_get(item, "SpecialToken"), "id");
        const json_t *ids = json_object_get(json_object_get(json_object_get(step, "special_tokens"), name), "ids");
        if (!json_is_integer(json_array_get(ids, 0)))
            return import_damaged(import, "the post-processor adds a token that it gives no id for");
        json_t **added = text_count == 0 ? &import->added_bos : &import->added_eos;
        if (*added || json_array_size(ids) > 1)
            return import_refuse(import, "a post-processor that adds several tokens at one end, among them", name);
        *added = json_array_get(ids, 0);
    }
    return text_count == 1 ? TENON_OK : import_refuse(import, "a post-processor that drops or repeats the text", NULL);
}

static tenon_status visit_post_processor(void *visitor, const json_t *step)
{
    if (member_is(step, "type", "ByteLevel")) /* it changes offsets, not ids */
        return TENON_OK;
    if (member_is(step, "type", "TemplateProcessing"))
        return visit_template(visitor, step);
    return import_refuse(visitor, "the post-processor", member_string(step, "type"));
}

tenon_status import_post_processor(struct import *import)
{
    const json_t *part = json_object_get(import->tokenizer, "post_processor");
    TENON_TRY(import_walk(import, part, "processors", visit_post_processor, import));
    tenon_set_flag(import->source, TENON_KEY_ADD_BOS, import->added_bos != NULL);
    tenon_set_flag(import->source, TENON_KEY_ADD_EOS, import->added_eos != NULL);
    return TENON_OK;
}
