#include "text/tokenizer/import/import.h"

#include <string.h>

#include "model/formats/json_file.h"
#include "model/source.h"
#include "text/fields.h"

#define MOST_SEQUENCE_DEPTH 8

tenon_status import_refuse(const struct import *import, const char *what, const char *detail)
{
    return tenon_fail(import->fault, TENON_ERR_UNSUPPORTED, "use a GGUF file of this model, or update tenon",
                      "tokenizer.json has %s%s%.200s%s, which is not supported", what, detail ? " \"" : "",
                      detail ? detail : "", detail ? "\"" : "");
}

tenon_status import_damaged(const struct import *import, const char *what)
{
    return tenon_fail(import->fault, TENON_ERR_DAMAGED, "download the file again", "tokenizer.json is damaged: %s",
                      what);
}

const char *member_string(const json_t *object, const char *name)
{
    const char *string = json_string_value(json_object_get(object, name));
    return string ? string : "";
}

bool member_is(const json_t *object, const char *name, const char *value)
{
    return is_json_text(json_object_get(object, name), value);
}

tenon_status import_set_list(const struct import *import, const char *key, tenon_bytes *list)
{
    const bool failed = list->failed;
    if (!failed && list->length > 0)
        import->source->api->set_key(import->source, key, (const tenon_datum *)list->data,
                                     list->length / sizeof(tenon_datum));
    tenon_bytes_free(list);
    return failed ? tenon_fail_memory(import->fault, key) : TENON_OK;
}

static tenon_status walk(const struct import *import, const json_t *part, const char *list, step_visitor *visit,
                         void *visitor, int depth)
{
    if (!part || json_is_null(part))
        return TENON_OK;
    if (!member_is(part, "type", "Sequence"))
        return visit(visitor, part);
    const json_t *steps = json_object_get(part, list);
    if (!json_is_array(steps) || depth == MOST_SEQUENCE_DEPTH)
        return import_damaged(import, "a Sequence has no list of steps, or is nested too deeply");
    for (size_t i = 0; i < json_array_size(steps); i++)
        TENON_TRY(walk(import, json_array_get(steps, i), list, visit, visitor, depth + 1));
    return TENON_OK;
}

tenon_status import_walk(const struct import *import, const json_t *part, const char *list, step_visitor *visit,
                         void *visitor)
{
    return walk(import, part, list, visit, visitor, 0);
}

static tenon_status read_files(struct import *import)
{
    const char *folder = source_path(import->source);
    TENON_TRY(json_file_read(folder, "tokenizer.json", &import->tokenizer, import->fault));
    if (!import->tokenizer)
        return tenon_fail(import->fault, TENON_ERR_NOT_FOUND,
                          "download it from the model's repository, or write it with transformers' save_pretrained()",
                          "%s has no tokenizer.json", folder);
    import->model = json_object_get(import->tokenizer, "model");
    if (!json_is_object(import->model))
        return import_damaged(import, "it has no \"model\"");
    TENON_TRY(json_file_read(folder, "tokenizer_config.json", &import->config, import->fault));
    return json_file_read(folder, "special_tokens_map.json", &import->special_map, import->fault);
}

static tenon_status run_steps(struct import *import)
{
    TENON_TRY(read_files(import));
    TENON_TRY(import_pipeline(import));
    TENON_TRY(import_post_processor(import));
    TENON_TRY(import_tokens(import));
    TENON_TRY(import_merges(import));
    TENON_TRY(import_templates(import));
    return source_check(import->source, import->fault);
}

tenon_status vocab_import(tenon_source *source, tenon_fault *fault)
{
    if (source->api->format(source) != TENON_FORMAT_SAFETENSORS)
        return TENON_OK;
    struct import import = {.source = source, .fault = fault};
    const tenon_status status = run_steps(&import);
    json_decref(import.tokenizer);
    json_decref(import.config);
    json_decref(import.special_map);
    return status;
}

tenon_status vocab_import_templates(tenon_source *source, tenon_fault *fault)
{
    if (source->api->format(source) != TENON_FORMAT_SAFETENSORS)
        return TENON_OK;
    struct import import = {.source = source, .fault = fault};
    TENON_TRY(json_file_read(source_path(source), "tokenizer_config.json", &import.config, fault));
    const tenon_status status = import_templates(&import);
    json_decref(import.config);
    return status == TENON_OK ? source_check(source, fault) : status;
}
