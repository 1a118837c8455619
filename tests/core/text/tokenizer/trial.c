#include "core/text/tokenizer/trial.h"

#include <stdlib.h>

#include "support/scratch.h"

static tenon_status try_open(struct trial *trial, tenon_fault *fault)
{
    TENON_TRY(vocab_import(trial->source, fault));
    return tokenizer_create(trial->source, NULL, &trial->tokenizer, fault);
}

struct trial trial_open(tenon_source *source)
{
    struct trial trial = {source, NULL};
    tenon_fault fault;
    cr_assert_eq(try_open(&trial, &fault), TENON_OK, "%s", fault.cause);
    return trial;
}

void expect_refusal(tenon_source *source, tenon_status code, const char *words)
{
    struct trial trial = {source, NULL};
    tenon_fault fault = {0};
    const tenon_status status = try_open(&trial, &fault);
    cr_expect(status == code && strstr(fault.cause, words), "wanted %d with \"%s\", got %d: %s", code, words, status,
              fault.cause);
    trial_close(trial);
}

void trial_close(struct trial trial)
{
    tokenizer_free(trial.tokenizer);
    source_close(trial.source);
}

json_t *oracle_entry(const char *name)
{
    static json_t *entries;
    if (!entries)
        entries = json_load_file(source_file("tests/core/text/tokenizer/vocabularies.json"), JSON_ALLOW_NUL, NULL);
    json_t *entry = json_object_get(entries, name);
    cr_assert_not_null(entry, "vocabularies.json lacks %s", name);
    return entry;
}

json_t *variant_file(const char *name)
{
    const json_t *variant = oracle_entry(name);
    json_t *file = json_deep_copy(json_object_get(variant, "file"));
    json_t *base = json_deep_copy(oracle_entry(json_string_value(json_object_get(variant, "base"))));
    json_object_update_new(json_object_get(file, "model"), base);
    return file;
}

static void write_and_release(const char *name, json_t *value)
{
    cr_assert_eq(json_dump_file(value, scratch_file(name), JSON_COMPACT), 0);
    json_decref(value);
}

tenon_source *open_folder(json_t *tokenizer_file, const char *config)
{
    static const char no_tensors[] = "\x08\0\0\0\0\0\0\0{}      ";
    write_scratch_file("model.safetensors", no_tensors, sizeof no_tensors - 1);
    json_t *settings = parse_json(config);
    json_object_set_new(settings, "model_type", json_string("test"));
    write_and_release("config.json", settings);
    if (tokenizer_file)
        write_and_release("tokenizer.json", tokenizer_file);
    return open_source(scratch_file("."));
}

tenon_source *scored_source(void)
{
    tenon_source *source = make_source("{`ggml.model`: `llama`}");
    const json_t *scored = oracle_entry("scored");
    set_key(source, TENON_KEY_TOKENS, json_object_get(scored, "tokens"));
    set_key(source, TENON_KEY_SCORES, json_object_get(scored, "scores"));
    set_key(source, TENON_KEY_TOKEN_TYPES, json_object_get(scored, "types"));
    return source;
}

static void print_id(tenon_bytes *text, long long id)
{
    tenon_bytes_print(text, "%s%lld", text->length > 0 ? " " : "", id);
}

const char *encode_request(struct trial trial, const struct encode_request *request)
{
    tenon_bytes ids = {0};
    tenon_fault fault;
    cr_assert_eq(tokenizer_encode(trial.tokenizer, request, &ids, &fault), TENON_OK, "%s", fault.cause);
    tenon_bytes text = {0};
    for (size_t i = 0; i < ids.length / sizeof(int32_t); i++)
        print_id(&text, ((const int32_t *)ids.data)[i]);
    tenon_bytes_free(&ids);
    return keep_and_free(&text);
}

const char *encode(struct trial trial, const char *text, uint32_t flags)
{
    const struct encode_request request = {
        .text = text,
        .length = strlen(text),
        .match_control = flags & TENON_TEXT_CONTROL,
        .add_bos = flags & TENON_TEXT_ADD_BOS,
    };
    return encode_request(trial, &request);
}

const char *decode(struct trial trial, const char *ids, uint32_t flags)
{
    tenon_bytes list = {0};
    for (char *rest = (char *)ids; *rest;) {
        const int32_t id = (int32_t)strtol(rest, &rest, 10);
        tenon_bytes_append(&list, &id, sizeof id);
    }
    tenon_bytes text = {0};
    tenon_fault fault;
    const tenon_status status = tokenizer_decode(trial.tokenizer, (const int32_t *)list.data,
                                                 list.length / sizeof(int32_t), flags, &text, &fault);
    cr_assert_eq(status, TENON_OK, "%s", fault.cause);
    tenon_bytes_free(&list);
    return keep_and_free(&text);
}

const char *print_json_ids(const json_t *ids)
{
    tenon_bytes text = {0};
    for (size_t i = 0; i < json_array_size(ids); i++)
        print_id(&text, json_integer_value(json_array_get(ids, i)));
    return keep_and_free(&text);
}

const char *stop_ids(struct trial trial)
{
    tenon_bytes text = {0};
    for (int32_t id = -1; id <= (int32_t)tokenizer_size(trial.tokenizer); id++)
        if (tokenizer_is_stop(trial.tokenizer, id))
            print_id(&text, id);
    return keep_and_free(&text);
}

const char *key_text(const tenon_source *source, const char *key)
{
    tenon_datum datum;
    return source->api->get_key(source, key, 0, &datum) ? format_text("%.*s", (int)datum.text_len, datum.text) : "";
}

void expect_text_at(const char *file, int line, const char *actual, const char *expected)
{
    cr_expect(strcmp(actual, expected) == 0, "%s:%d: got \"%s\", wanted \"%s\"", file, line, actual, expected);
}
