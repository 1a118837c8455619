/* The tokens that the configuration files name. */
#include "sdk/datum.h"
#include "text/tokenizer/import/token_table.h"

/* The entry such as "bos_token", or NULL. As in transformers, the old special_tokens_map.json prevails only over a
 * tokenizer_config.json that is as old. */
static const json_t *named_token(const struct import *import, const char *name)
{
    const json_t *configured = json_object_get(import->config, name);
    const json_t *mapped = json_object_get(import->special_map, name);
    if (mapped && (!configured || !json_object_get(import->config, "added_tokens_decoder")))
        return mapped;
    return configured;
}

/* The id of a token that is named by a string or by an object with "content". Being named makes it control. */
static int64_t claim_token(struct token_table *table, const json_t *entry, const char *name)
{
    const json_t *content = json_is_object(entry) ? json_object_get(entry, "content") : entry;
    if (json_string_length(content) == 0)
        return NO_TOKEN;
    for (size_t id = table_size(table); id-- > 0;) {
        struct token *token = token_at(table, id);
        if (is_spelled(token, json_string_value(content), json_string_length(content))) {
            token->type = TENON_TOKEN_CONTROL;
            return (int64_t)id;
        }
    }
    tenon_notice(table->import->source->core, "the %s \"%.80s\" is not in the vocabulary, and is not used", name,
                 json_string_value(content));
    return NO_TOKEN;
}

static void set_id(const struct token_table *table, const char *key, int64_t id)
{
    const tenon_datum datum = tenon_integer_datum(id);
    tenon_source *source = table->import->source;
    if ((uint64_t)id < table_size(table))
        source->api->set_key(source, key, &datum, 1);
}

/* BOS or EOS: the one that the post-processor adds, else the one that is named, else config.json's. */
static tenon_status read_end_token(struct token_table *table, const char *name, const char *id_key, const json_t *added,
                                   const char *key)
{
    const json_t *entry = named_token(table->import, name);
    int64_t id = entry ? claim_token(table, entry, name) : configured_number(table->import->source, id_key);
    if (added) {
        id = json_integer_value(added);
        if ((uint64_t)id >= table_size(table))
            return import_damaged(table->import, "the post-processor adds an id that is not in the vocabulary");
    }
    set_id(table, key, id);
    return TENON_OK;
}

tenon_status import_roles(struct token_table *table)
{
    const struct import *import = table->import;
    const int64_t eos = claim_token(table, import->added_eos ? named_token(import, "eos_token") : NULL, "eos_token");
    TENON_TRY(read_end_token(table, "bos_token", "config.bos_token_id", import->added_bos, TENON_KEY_BOS_ID));
    TENON_TRY(read_end_token(table, "eos_token", "config.eos_token_id", import->added_eos, TENON_KEY_EOS_ID));
    set_id(table, TENON_KEY_EOT_ID, eos); /* it still stops, even if the post-processor adds another */

    const int64_t unknown = claim_token(table, json_object_get(import->model, "unk_token"), "unk_token");
    set_id(table, TENON_KEY_UNKNOWN_ID, unknown);
    if (unknown != NO_TOKEN)
        token_at(table, (size_t)unknown)->type = TENON_TOKEN_UNKNOWN;

    static const char *const stop_keys[] = {"config.eos_token_id", "config.text_config.eos_token_id",
                                            "generation.eos_token_id"};
    tenon_bytes stops = {0};
    for (size_t key = 0; key < TENON_COUNT(stop_keys); key++) {
        tenon_datum id;
        for (uint64_t i = 0; import->source->api->get_key(import->source, stop_keys[key], i, &id); i++)
            if (id.kind == TENON_DATUM_INTEGER && (uint64_t)id.integer < table_size(table))
                tenon_bytes_append(&stops, &id, sizeof id);
    }
    return import_set_list(import, TENON_KEY_EOS_IDS, &stops);
}
