#include "files/inspect.h"

#include <math.h>

#include <tenon/files.h>

#include "engine/architecture.h"
#include "engine/results.h"
#include "files/capabilities.h"
#include "json/report.h"
#include "model/purpose.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/text/keys.h"
#include "sdk/usual_names.h"
#include "text/tokenizer/tokenizer.h"

#define MOST_ELEMENTS_SHOWN 64
#define FIRST_ELEMENTS_SHOWN 8

static json_t *describe_real(double real)
{
    if (isnan(real))
        return json_string("nan");
    if (isinf(real))
        return json_string(real > 0 ? "inf" : "-inf");
    return json_real(real);
}

static json_t *describe_element(const tenon_source *source, const char *key, uint64_t index)
{
    tenon_datum datum;
    if (!source->api->get_key(source, key, index, &datum))
        return json_null();
    switch (datum.kind) {
    case TENON_DATUM_TEXT:
        return report_text(datum.text, datum.text_len);
    case TENON_DATUM_BOOL:
        return json_boolean(datum.integer);
    case TENON_DATUM_INTEGER:
        /* One that was saturated is nearer the truth as a real. */
        return (double)datum.integer == datum.real ? json_integer(datum.integer) : json_real(datum.real);
    default:
        return describe_real(datum.real);
    }
}

static json_t *describe_array(const tenon_source *source, const char *key, uint64_t count)
{
    const uint64_t shown = count > MOST_ELEMENTS_SHOWN ? FIRST_ELEMENTS_SHOWN : count;
    json_t *elements = json_array();
    for (uint64_t index = 0; index < shown; index++)
        elements = report_append(elements, describe_element(source, key, index));
    if (shown == count)
        return elements;
    return report_set(report_set(json_object(), "count", report_count(count)), "first", elements);
}

static json_t *describe_keys(const tenon_source *source)
{
    json_t *keys = json_object();
    for (uint64_t index = 0;; index++) {
        bool is_array = false;
        const char *key = source_key_at(source, index, &is_array);
        if (!key)
            return keys;
        const uint64_t count = source->api->key_count(source, key);
        if (is_array)
            keys = report_set(keys, key, describe_array(source, key, count));
        else if (count > 0)
            keys = report_set(keys, key, describe_element(source, key, 0));
    }
}

static json_t *describe_tensor(const char *name, const struct tensor_summary *summary)
{
    json_t *tensor = report_set(json_object(), "name", report_string(name));
    tensor = report_set(tensor, "type", report_string(summary->type_name));
    tensor = report_set(tensor, "shape", report_shape(&summary->shape));
    return report_set(tensor, "bytes", report_count(summary->bytes));
}

static json_t *describe_tensors(const tenon_source *source, uint64_t *parameters, uint64_t *bytes)
{
    json_t *tensors = json_array();
    for (uint64_t index = 0;; index++) {
        const char *name = source->api->tensor_name(source, index);
        if (!name)
            return tensors;
        struct tensor_summary summary;
        if (!source_summarize_tensor(source, name, &summary))
            continue;
        *parameters = tenon_sum(*parameters, tenon_shape_elements(&summary.shape));
        *bytes = tenon_sum(*bytes, summary.bytes);
        tensors = report_append(tensors, describe_tensor(name, &summary));
    }
}

static json_t *describe_files(const tenon_source *source)
{
    json_t *files = json_array();
    for (uint64_t index = 0; source_file_at(source, index); index++)
        files = report_append(files, report_string(source_file_at(source, index)));
    return files;
}

static json_t *describe_context(const tenon_source *source)
{
    tenon_datum length;
    const bool is_stated = tenon_get_key(source, ".context_length", 0, &length) ||
                           tenon_get_key(source, "config.max_position_embeddings", 0, &length);
    return is_stated && length.kind == TENON_DATUM_INTEGER ? json_integer(length.integer) : json_null();
}

json_t *inspect_source(tenon_source *source)
{
    uint64_t parameters = 0;
    uint64_t bytes = 0;
    json_t *tensors = describe_tensors(source, &parameters, &bytes);
    const char *format = source->api->format(source) == TENON_FORMAT_GGUF ? "gguf" : "safetensors";

    json_t *report = report_set(json_object(), "format", json_string(format));
    report = report_set(report, "kind", json_string(source_purpose(source)));
    report = report_set(report, "architecture", describe_element(source, TENON_KEY_ARCHITECTURE, 0));
    report = report_set(report, "files", describe_files(source));
    report = report_set(report, "parameters", report_count(parameters));
    report = report_set(report, "bytes", report_count(bytes));
    report = report_set(report, "context", describe_context(source));
    report = report_set(report, "template", describe_element(source, TENON_KEY_CHAT_TEMPLATE, 0));
    report = report_set(report, "capabilities", list_capabilities(source));
    report = report_set(report, "metadata", describe_keys(source));
    return report_set(report, "tensors", tensors);
}

/* A folder with a broken template, or a model without a plugin, is still worth describing. */
static tenon_status inspect(tenon_runtime *runtime, tenon_source *source, tenon_text **json, tenon_fault *fault)
{
    const tenon_status imported = vocab_import_templates(source, fault);
    if (imported == TENON_ERR_NO_MEMORY)
        return imported;
    if (imported != TENON_OK)
        tenon_notice(source->core, "the chat template cannot be shown: %s", fault->cause);

    tenon_datum name = {0};
    const bool is_named = source->api->get_key(source, TENON_KEY_ARCHITECTURE, 0, &name) && name.text_len > 0;
    json_t *plugin = report_string(is_named ? registry_name_arch(runtime->registry, name.text, name.text_len) : NULL);
    return text_from_json(report_set(inspect_source(source), "plugin", plugin), json, fault);
}

tenon_status tenon_inspect(tenon_runtime *runtime, const char *path, tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!runtime || !path || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    tenon_source *source = NULL;
    tenon_status status = source_open(&runtime->core, path, &source, &fault);
    if (status == TENON_OK)
        status = inspect(runtime, source, json, &fault);
    source_close(source);
    return conclude(status, &fault, error);
}
