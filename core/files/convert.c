/* tenon_convert() and tenon_quantize(): the steps from a model's files to one that is written. */
#include <string.h>

#include <tenon/convert.h>

#include "engine/architecture.h"
#include "engine/results.h"
#include "engine/vocab.h"
#include "files/conversion.h"
#include "files/quantize/quantize.h"
#include "files/write/dialect.h"
#include "files/write/writer.h"
#include "lora/merge.h"
#include "model/damage/agreement.h"
#include "model/damage/damage.h"
#include "model/purpose.h"
#include "model/rows.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/os/path.h"
#include "sdk/os/replacement.h"
#include "sdk/sized.h"
#include "sdk/text/keys.h"
#include "sdk/usual_names.h"

#define KNOWN_FLAGS (TENON_CONVERT_PURE | TENON_CONVERT_DRY_RUN | TENON_CONVERT_ALLOW_ZEROS)
#define QUANTIZATION_VERSION 2

static tenon_status read_options(struct conversion *conversion, const char *type, const tenon_convert_options *given,
                                 tenon_fault *fault)
{
    tenon_convert_options *options = &conversion->options;
    TENON_TRY(tenon_read_sized(options, sizeof *options, given, "tenon_convert_options", fault));
    TENON_TRY(tenon_check_reserved(options->reserved, "tenon_convert_options", fault));
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        return tenon_fail(fault, TENON_ERR_INVALID, "pass only TENON_CONVERT_* flags",
                          "the options have bits that mean nothing here");
    TENON_TRY(rows_check_threads(options->threads, fault));
    return type ? mix_find(type, &conversion->mix, fault) : TENON_OK;
}

static tenon_status open_model(const struct conversion *conversion, const tenon_core *core, const char *path,
                               tenon_source **source, tenon_fault *fault)
{
    TENON_TRY(source_open(core, path, source, fault));
    if (conversion->options.flags & TENON_CONVERT_ALLOW_ZEROS)
        damage_allow_zeros(*source);
    return source_require_model(*source, fault);
}

static tenon_status check_vocabulary(const struct conversion *conversion, tenon_source *source, tenon_fault *fault)
{
    tenon_vocab vocab = {.runtime = conversion->runtime, .source = source, .arch = conversion->arch};
    const tenon_status status = vocab_complete(&vocab, fault);
    vocab_release(&vocab);
    return status == TENON_OK ? agreement_check_tokens(source, fault) : status;
}

static tenon_status add_name(struct conversion *conversion, struct names *names, const char *name, tenon_fault *fault)
{
    return names_add(names, &conversion->arena, name) ? TENON_OK : tenon_fail_memory(fault, "the names of the tensors");
}

/* Refuses what a load would, and lists the tensors that the model takes, in the order of their use. */
static tenon_status try_model(struct conversion *conversion, tenon_source *source, struct names *taken,
                              tenon_fault *fault)
{
    struct graph graph = {0};
    tenon_status status = architecture_try_graph(conversion->runtime, &conversion->arch, source, &graph, fault);
    if (status == TENON_OK)
        status = graph_check_leftovers(&graph, PASS_MODEL, fault);
    for (uint32_t i = 0; i < graph.weight_count && status == TENON_OK; i++) {
        if (source_has_tensor(source, graph.weights[i].tensor->name))
            status = add_name(conversion, taken, graph.weights[i].tensor->name, fault);
    }
    graph_free(&graph);
    TENON_TRY(status);
    return agreement_check_tensors(source, fault);
}

static tenon_status translate_model(struct conversion *conversion, tenon_fault *fault)
{
    tenon_source *source = conversion->source;
    const tenon_convert_options *options = &conversion->options;
    TENON_TRY(architecture_find(conversion->runtime, source, &conversion->arch, fault));
    TENON_TRY(vocab_import(source, fault));
    TENON_TRY(architecture_translate(&conversion->arch, source, fault));
    const struct adapter_target target = {source, &conversion->arch, options->flags & TENON_CONVERT_ALLOW_ZEROS};
    TENON_TRY(adapters_open(&conversion->adapters, &target, options->adapters, options->adapter_count, fault));
    TENON_TRY(adapters_merge(&conversion->adapters, source, fault));
    TENON_TRY(try_model(conversion, source, &conversion->tensors, fault));
    return tenon_has_key(source, TENON_KEY_TOKENS) ? check_vocabulary(conversion, source, fault) : TENON_OK;
}

/* A second opening is translated, to refuse a damaged model and to find what training left in it. */
static tenon_status drop_leftovers(struct conversion *conversion, tenon_source *translated, tenon_fault *fault)
{
    TENON_TRY(architecture_translate(&conversion->arch, translated, fault));
    struct names taken = {0};
    const tenon_status status = try_model(conversion, translated, &taken, fault);
    const char *name = NULL;
    for (uint64_t index = 0; (name = translated->api->tensor_name(translated, index)); index++) {
        if (source_has_tensor(translated, name) && !names_find(&taken, name))
            conversion->source->api->remove_tensor(conversion->source, name);
    }
    names_free(&taken);
    return status;
}

static tenon_status keep_model(struct conversion *conversion, tenon_fault *fault)
{
    tenon_source *source = conversion->source;
    tenon_status status = architecture_find(conversion->runtime, source, &conversion->arch, fault);
    if (status == TENON_OK) {
        tenon_source *translated = NULL;
        status = open_model(conversion, NULL, source_path(source), &translated, fault);
        if (status == TENON_OK)
            status = drop_leftovers(conversion, translated, fault);
        source_close(translated);
    } else if (status != TENON_ERR_NO_MEMORY) {
        tenon_notice(source->core, "going on without checking the model's shapes: %s", fault->cause);
        status = TENON_OK;
    }
    const char *name = NULL;
    for (uint64_t index = 0; status == TENON_OK && (name = source->api->tensor_name(source, index)); index++) {
        if (source_has_tensor(source, name))
            status = add_name(conversion, &conversion->tensors, name, fault);
    }
    return status;
}

static tenon_status choose_types(struct conversion *conversion, bool is_translated, tenon_fault *fault)
{
    tenon_source *source = conversion->source;
    if (conversion->options.importance)
        TENON_TRY(importance_read(&conversion->importance, conversion->options.importance, fault));
    const struct quantizing quantizing = {conversion->mix, &conversion->options, &conversion->importance,
                                          is_translated};
    TENON_TRY(quantize_source(source, &quantizing, fault));
    for (uint64_t index = 0; index < names_count(&conversion->tensors); index++) {
        struct named *named = names_at(&conversion->tensors, index);
        named->value = (void *)source->api->find_tensor(source, named->name);
    }
    return source_check(source, fault);
}

/* Without a mix, a folder's file is labelled by its token table. */
static void label_file(struct conversion *conversion)
{
    tenon_source *source = conversion->source;
    const tenon_tensor *first = names_count(&conversion->tensors) > 0 ? names_at(&conversion->tensors, 0)->value : NULL;
    const struct mix *label = conversion->mix;
    tenon_fault ignored;
    if (!label && first && !tenon_has_key(source, "general.file_type"))
        mix_find(first->type->name, &label, &ignored);
    if (label)
        tenon_set_count(source, "general.file_type", label->file_type);
    tenon_set_count(source, "general.quantization_version", QUANTIZATION_VERSION);

    const char *importance = conversion->options.importance;
    if (importance)
        tenon_set_text(source, "quantize.imatrix.file",
                       strrchr(importance, '/') ? strrchr(importance, '/') + 1 : importance);
}

static tenon_status make_header(struct conversion *conversion, bool is_translated, tenon_fault *fault)
{
    tenon_source *source = conversion->source;
    label_file(conversion);
    const char *old_architecture = NULL;
    if (is_translated) {
        tenon_datum name = {0};
        tenon_get_key(source, TENON_KEY_ARCHITECTURE, 0, &name);
        old_architecture = tenon_arena_copy(&conversion->arena, name.text, name.text_len);
        if (!old_architecture)
            return tenon_fail_memory(fault, "a name");
        TENON_TRY(dialect_complete_keys(source, fault));
        if (conversion->arch.arch.prepare_file)
            conversion->arch.arch.prepare_file(source);
    }
    TENON_TRY(source_check(source, fault));
    return header_write(source, old_architecture, &conversion->tensors, &conversion->header, fault);
}

/* Only a model that is one GGUF file may be replaced by its own conversion. */
static tenon_status protect_inputs(const struct conversion *conversion, const char *output, tenon_fault *fault)
{
    const tenon_source *source = conversion->source;
    bool is_input = conversion->options.importance && tenon_is_same_file(conversion->options.importance, output);
    const bool has_parts = tenon_is_hugging_face(source) || source_file_at(source, 1);
    for (uint64_t index = 0; has_parts && source_file_at(source, index); index++)
        is_input |= tenon_is_same_file(source_file_at(source, index), output);
    for (uint32_t i = 0; i < conversion->adapters.count; i++)
        is_input |= tenon_is_same_file(source_file_at(conversion->adapters.list[i].source, 0), output);
    if (is_input)
        return tenon_fail(fault, TENON_ERR_INVALID, "give the output another name",
                          "%s is one of the files that the output is made from", output);
    return TENON_OK;
}

struct request {
    const char *path;
    const char *output;
    const char *type;
    const tenon_convert_options *options;
    bool keeps_dialect;
};

static tenon_status convert(struct conversion *conversion, const struct request *request, tenon_text **json,
                            tenon_fault *fault)
{
    TENON_TRY(read_options(conversion, request->type, request->options, fault));
    TENON_TRY(open_model(conversion, &conversion->runtime->core, request->path, &conversion->source, fault));
    const bool translates =
        !request->keeps_dialect || tenon_is_hugging_face(conversion->source) || conversion->options.adapter_count > 0;
    TENON_TRY(translates ? translate_model(conversion, fault) : keep_model(conversion, fault));
    TENON_TRY(protect_inputs(conversion, request->output, fault));
    TENON_TRY(choose_types(conversion, translates, fault));
    TENON_TRY(make_header(conversion, translates, fault));

    /* The report comes first, so that nothing can fail once the file is in place. */
    const struct gguf_contents contents = {conversion->source, &conversion->header, &conversion->tensors};
    if (json)
        TENON_TRY(text_from_json(conversion_report(conversion, request->output, gguf_bytes(&contents)), json, fault));
    if (conversion->options.flags & TENON_CONVERT_DRY_RUN)
        return TENON_OK;
    return gguf_write(&contents, request->output, &conversion->options, fault);
}

static tenon_status perform(tenon_runtime *runtime, struct request request, tenon_text **json, tenon_error **error)
{
    tenon_fault fault = {0};
    struct conversion conversion = {.runtime = runtime};
    const tenon_status status = convert(&conversion, &request, json, &fault);
    if (status != TENON_OK && json) {
        tenon_text_free(*json);
        *json = NULL;
    }
    tenon_bytes_free(&conversion.header);
    names_free(&conversion.tensors);
    importance_free(&conversion.importance);
    adapters_close(&conversion.adapters);
    source_close(conversion.source);
    tenon_arena_free(&conversion.arena);
    return conclude(status, &fault, error);
}

tenon_status tenon_convert(tenon_runtime *runtime, const char *path, const char *output, const char *type,
                           const tenon_convert_options *options, tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!runtime || !path || !output)
        return refuse_null(__func__, error);
    return perform(runtime, (struct request){path, output, type, options, .keeps_dialect = false}, json, error);
}

tenon_status tenon_quantize(tenon_runtime *runtime, const char *path, const char *output, const char *type,
                            const tenon_convert_options *options, tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!runtime || !path || !output || !type)
        return refuse_null(__func__, error);
    return perform(runtime, (struct request){path, output, type, options, .keeps_dialect = true}, json, error);
}
