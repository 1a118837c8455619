/* Describing models: /v1/models, /api/tags, /api/ps and /api/show. Only headers are read, and no plugin runs. */
#include <math.h>
#include <string.h>

#include <tenon/files.h>

#include "common/checksum.h"
#include "common/clock.h"
#include "server/http/fields.h"
#include "server/http/routes.h"
#include "server/models/calls.h"

/* The release whose routes these follow. Some clients refuse an older one. */
#define OLLAMA_RELEASE "0.24.0"

/* How Ollama's clients are told "for ever". */
#define CENTURY_SECONDS 3.2e9

static json_t *loaded_models(struct exchange *exchange)
{
    return pool_json(&exchange->pool, residents_describe(&exchange->server->residents));
}

static json_t *openai_entry(const struct entry *entry, const json_t *loaded)
{
    json_t *model = pack("{s:s, s:s, s:I, s:s}", "id", entry->name, "object", "model", "created",
                         (json_int_t)entry->modified, "owned_by", "tenon");
    for (size_t i = 0; i < json_array_size(loaded); i++) {
        const json_t *resident = json_array_get(loaded, i);
        if (field_is(resident, "name", entry->name))
            set_field(model, "meta",
                      pack("{s:I, s:I}", "n_ctx", integer_field(json_object_get(resident, "plan"), "context"),
                           "n_ctx_train", integer_field(resident, "trained_length")));
    }
    return model;
}

void openai_models(struct exchange *exchange)
{
    const json_t *loaded = loaded_models(exchange);
    json_t *data = pack("[]");
    for (const struct entry *entry = list_models(exchange)->first; entry; entry = entry->next)
        add_item(data, openai_entry(entry, loaded));
    respond(exchange, pack("{s:s, s:o}", "object", "list", "data", data));
}

void openai_model(struct exchange *exchange)
{
    const struct entry *entry = catalog_resolve(list_models(exchange), exchange->rest);
    exchange->code = entry ? NULL : "model_not_found";
    if (entry)
        respond(exchange, openai_entry(entry, loaded_models(exchange)));
    else
        refuse(exchange, 404, "/v1/models lists the names.", "model \"%.200s\" not found", exchange->rest);
}

/* A new reference, or NULL with the error. */
static json_t *inspect(const struct entry *entry, tenon_error **error)
{
    tenon_runtime *runtime = NULL;
    tenon_text *text = NULL;
    json_t *report = NULL;
    if (tenon_runtime_create(NULL, &runtime, error) == TENON_OK &&
        tenon_inspect(runtime, entry->path, &text, error) == TENON_OK)
        report = json_loadb(tenon_text_data(text), tenon_text_length(text), JSON_ALLOW_NUL, NULL);
    tenon_text_free(text);
    tenon_runtime_free(runtime);
    return report;
}

/* The mix that the file names, or else the type of its largest tensor. */
static const char *quantisation_of(const json_t *report)
{
    static const char *const mixes[] = {[10] = "Q2_K",   [11] = "Q3_K_S", [12] = "Q3_K_M", [13] = "Q3_K_L",
                                        [14] = "Q4_K_S", [15] = "Q4_K_M", [16] = "Q5_K_S", [17] = "Q5_K_M"};
    const size_t mix = (size_t)integer_field(json_object_get(report, "metadata"), "general.file_type");
    if (mix < COUNT_OF(mixes) && mixes[mix])
        return mixes[mix];
    const json_t *tensors = json_object_get(report, "tensors");
    const json_t *largest = json_array_get(tensors, 0);
    json_int_t most = 0;
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        const char *name = string_field(tensor, "name");
        if ((strstr(name, "blk.") || strstr(name, "layers.")) && integer_field(tensor, "bytes") > most) {
            most = integer_field(tensor, "bytes");
            largest = tensor;
        }
    }
    return string_field(largest, "type");
}

/* `report` is NULL for a file that cannot be read. */
static json_t *details_of(const json_t *report, struct pool *pool)
{
    const double count = json_number_value(json_object_get(report, "parameters"));
    const char *size = count >= 1e9 ? pool_format(pool, "%.1fB", count / 1e9) : pool_format(pool, "%.2fM", count / 1e6);
    const char *family = string_field(report, "architecture");
    return pack("{s:s, s:s, s:s, s:[s], s:s, s:s}", "parent_model", "", "format", string_field(report, "format"),
                "family", family, "families", family, "parameter_size", size, "quantization_level",
                quantisation_of(report));
}

static json_t *ollama_entry(const struct entry *entry, struct pool *pool)
{
    const char *name = strchr(entry->name, ':') ? entry->name : pool_format(pool, "%s:latest", entry->name);
    json_t *report = inspect(entry, NULL);
    json_t *model = pack("{s:s, s:s, s:s, s:I, s:s, s:o}", "name", name, "model", name, "modified_at",
                         describe_date(entry->modified).text, "size", (json_int_t)entry->size, "digest", entry->digest,
                         "details", details_of(report, pool));
    json_decref(report);
    return model;
}

void ollama_tags(struct exchange *exchange)
{
    json_t *models = pack("[]");
    for (const struct entry *entry = list_models(exchange)->first; entry; entry = entry->next)
        add_item(models, ollama_entry(entry, &exchange->pool));
    respond(exchange, pack("{s:o}", "models", models));
}

static json_t *residency_of(const json_t *resident)
{
    const json_t *plan = json_object_get(resident, "plan");
    const json_t *devices = json_object_get(plan, "devices");
    json_int_t total = 0;
    json_int_t off_host = 0;
    for (size_t d = 0; d < json_array_size(devices); d++) {
        const json_t *device = json_array_get(devices, d);
        total += integer_field(device, "total");
        off_host += field_is(device, "name", "cpu") ? 0 : integer_field(device, "total");
    }
    const json_t *left = json_object_get(resident, "seconds_left");
    const double seconds = json_is_null(left) ? CENTURY_SECONDS : fmin(json_number_value(left), CENTURY_SECONDS);
    return pack("{s:I, s:I, s:I, s:s}", "size", total, "size_vram", off_host, "context_length",
                integer_field(plan, "context"), "expires_at", describe_date(time(NULL) + (time_t)seconds).text);
}

void ollama_ps(struct exchange *exchange)
{
    const json_t *loaded = loaded_models(exchange);
    struct catalog *catalog = list_models(exchange);
    json_t *models = pack("[]");
    for (size_t i = 0; i < json_array_size(loaded); i++) {
        const char *name = string_field(json_array_get(loaded, i), "name");
        const struct entry *entry = catalog_resolve(catalog, name);
        const struct entry removed = {.name = name, .path = "", .digest = sha256_of(text_of(name), &exchange->pool)};
        json_t *model = ollama_entry(entry ? entry : &removed, &exchange->pool);
        json_object_del(model, "modified_at");
        json_object_update_new(model, residency_of(json_array_get(loaded, i)));
        add_item(models, model);
    }
    respond(exchange, pack("{s:o}", "models", models));
}

/* A line for each value, of which a list has several. */
static void print_parameters(struct buffer *text, const char *prefix, json_t *parameters)
{
    const char *key;
    json_t *value;
    json_object_foreach (parameters, key, value) {
        for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
            const json_t *one = json_is_array(value) ? json_array_get(value, i) : value;
            buffer_print(text, "%s%s ", prefix, key);
            if (json_is_real(one))
                buffer_print(text, "%g", json_real_value(one));
            else
                buffer_append_json(text, one);
            buffer_print(text, "\n");
        }
    }
}

/* The metadata without its long arrays, and with the keys that clients read whatever the format. */
static json_t *info_of(const json_t *report, struct pool *pool)
{
    json_t *info = pack("{}");
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(report, "metadata"), key, value)
        set_field(info, key, json_is_object(value) ? json_null() : json_incref(value));
    const char *family = string_field(report, "architecture");
    json_object_update_missing_new(info, pack("{s:s, s:O*, s:I}", "general.architecture", family,
                                              "general.parameter_count", json_object_get(report, "parameters"),
                                              pool_format(pool, "%s.context_length", family),
                                              integer_field(report, "context")));
    return info;
}

static json_t *capabilities_of(const json_t *report, const struct entry *entry, const struct options *options)
{
    static const char *const known[] = {"completion", "embedding", "tools", "thinking", "vision"};
    const bool has_projector = entry->projector || (entry->origin == ORIGIN_GIVEN && options->projector);

    /* A file without a template gets its plugin's, which shows tools. */
    const bool borrows_template = !*string_field(report, "template") && *string_field(report, "plugin") &&
                                  array_has(json_object_get(report, "capabilities"), "completion");
    json_t *capabilities = pack("[]");
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (array_has(json_object_get(report, "capabilities"), known[i]) ||
            (has_projector && strcmp(known[i], "vision") == 0) || (borrows_template && strcmp(known[i], "tools") == 0))
            add_item(capabilities, json_string(known[i]));
    }
    return capabilities;
}

void ollama_show(struct exchange *exchange)
{
    struct pool *pool = &exchange->pool;
    const struct entry *entry = requested_model(exchange);
    tenon_error *error = NULL;
    const json_t *report = entry ? pool_json(pool, inspect(entry, &error)) : NULL;
    if (!report) {
        refuse(exchange, 500, tenon_error_remedy(error), "%s", tenon_error_cause(error));
        tenon_error_free(error);
        return;
    }
    struct buffer parameters = {0};
    struct buffer recipe = {0};
    print_parameters(&parameters, "", entry->parameters);
    buffer_print(&recipe, "FROM %s\n", entry->name);
    print_parameters(&recipe, "PARAMETER ", entry->parameters);
    respond(exchange,
            pack("{s:o, s:o, s:s, s:o, s:o, s:o, s:O, s:o, s:s}", "modelfile", string_of(buffer_text(&recipe)),
                 "parameters", string_of(buffer_text(&parameters)), "template", string_field(report, "template"),
                 "system", string_of(text_of(entry->system ? entry->system : "")), "details", details_of(report, pool),
                 "model_info", info_of(report, pool), "tensors", json_object_get(report, "tensors"), "capabilities",
                 capabilities_of(report, entry, exchange->server->options), "modified_at",
                 describe_date(entry->modified).text));
    buffer_free(&parameters);
    buffer_free(&recipe);
}

void ollama_version(struct exchange *exchange)
{
    respond(exchange, pack("{s:s, s:s}", "version", OLLAMA_RELEASE, "tenon", tenon_version()));
}
