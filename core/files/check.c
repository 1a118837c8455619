/* tenon_check(): the steps of a load, each going on where a load would stop, and then every byte of the weights. */
#include <string.h>

#include <tenon/files.h>

#include "engine/architecture.h"
#include "engine/results.h"
#include "engine/vocab.h"
#include "files/findings.h"
#include "graph/graph.h"
#include "json/report.h"
#include "model/damage/agreement.h"
#include "model/damage/damage.h"
#include "model/origins.h"
#include "model/purpose.h"
#include "model/source.h"
#include "sdk/os/path.h"
#include "sdk/sized.h"
#include "sdk/text/keys.h"

struct checker {
    tenon_runtime *runtime;
    tenon_check_options options;
    struct findings findings;
    tenon_source *source;
    struct arch_choice arch;
    struct graph graph;
    bool has_graph;
    struct names used; /* the files' names for the tensors that the graph takes */
    uint64_t done_bytes;
    uint64_t total_bytes;
};

/* A step's failure is a finding, unless it says nothing of the model. */
static tenon_status note(struct checker *checker, const char *kind, tenon_status status, const tenon_fault *fault)
{
    if (status == TENON_OK || status == TENON_ERR_NO_MEMORY || status == TENON_ERR_CANCELLED)
        return status;
    findings_add_fault(&checker->findings, (struct finding){kind, NULL, 1, fault});
    if (checker->source)
        source_clear_failure(checker->source);
    return TENON_OK;
}

static tenon_status check_graph(struct checker *checker, tenon_fault *fault)
{
    const tenon_status built =
        architecture_try_graph(checker->runtime, &checker->arch, checker->source, &checker->graph, fault);
    checker->has_graph = built == TENON_OK;
    if (!checker->has_graph) /* without a CPU backend nothing can be said */
        return built == TENON_ERR_NOT_FOUND ? built : note(checker, "metadata", built, fault);
    for (uint32_t i = 0; i < checker->graph.weight_count; i++) {
        if (!origins_add(checker->source, checker->graph.weights[i].tensor, &checker->used, &checker->findings.arena))
            return tenon_fail_memory(fault, "the names of the weights");
    }
    TENON_TRY(note(checker, "unused_tensor", graph_check_leftovers(&checker->graph, PASS_MODEL, fault), fault));
    return note(checker, "metadata", agreement_check_tensors(checker->source, fault), fault);
}

static tenon_status check_template(const struct chat *chat, tenon_fault *fault)
{
    json_t *request = json_pack("{s:[{s:s, s:s}]}", "messages", "role", "user", "content", "Hello");
    if (!request)
        return tenon_fail_memory(fault, "a request");
    struct prompt prompt = {0};
    const tenon_status status = chat_render(chat, NULL, 0, request, &prompt, fault);
    if (status != TENON_OK)
        tenon_fault_locate(fault, "the chat template fails on a plain question");
    prompt_free(&prompt);
    json_decref(request);
    return status;
}

static tenon_status check_text(struct checker *checker, tenon_fault *fault)
{
    tenon_source *source = checker->source;
    tenon_vocab vocab = {.runtime = checker->runtime, .source = source, .arch = checker->arch};
    const tenon_status made = vocab_complete(&vocab, fault);
    tenon_status status = note(checker, "vocabulary", made, fault);
    if (made == TENON_OK && source->api->key_count(source, TENON_KEY_CHAT_TEMPLATE) > 0)
        status = note(checker, "template", check_template(vocab.chat, fault), fault);
    vocab_release(&vocab);
    TENON_TRY(status);
    return note(checker, "vocabulary", agreement_check_tokens(source, fault), fault);
}

/* Sets `*is_translated` if the source is a model that a plugin has made sense of. */
static tenon_status translate(struct checker *checker, bool *is_translated, tenon_fault *fault)
{
    if (source_require_model(checker->source, fault) != TENON_OK)
        return note(checker, "not_a_model", fault->code, fault);
    if (architecture_find(checker->runtime, checker->source, &checker->arch, fault) != TENON_OK) {
        checker->arch = (struct arch_choice){0};
        return note(checker, "architecture", fault->code, fault);
    }
    const tenon_status status = architecture_translate(&checker->arch, checker->source, fault);
    *is_translated = status == TENON_OK;
    return note(checker, "metadata", status, fault);
}

static tenon_status check_headers(struct checker *checker, tenon_fault *fault)
{
    tenon_source *source = checker->source;
    const tenon_status imported = vocab_import(source, fault);
    TENON_TRY(note(checker, "vocabulary", imported, fault));
    if (source_has_losses(source))
        return TENON_OK;
    bool is_translated = false;
    TENON_TRY(translate(checker, &is_translated, fault));
    if (is_translated)
        TENON_TRY(check_graph(checker, fault));
    const bool has_tokens = source->api->key_count(source, TENON_KEY_TOKENS) > 0;
    return imported == TENON_OK && (is_translated || has_tokens) ? check_text(checker, fault) : TENON_OK;
}

/* An optimizer's state, say, may be blank. */
static tenon_status note_damage(void *user, const struct damage *damage, tenon_fault *fault)
{
    (void)fault;
    static const char *const kinds[] = {[DAMAGE_NUMBERS] = "non_finite",
                                        [DAMAGE_HOLES] = "never_written",
                                        [DAMAGE_BLANK] = "never_written",
                                        [DAMAGE_MEANT_ZEROS] = "zero_rows"};
    struct checker *checker = user;
    const struct finding finding = {kinds[damage->kind], damage->tensor->name, damage->count, &damage->fault};
    const bool is_unused = checker->has_graph && !names_find(&checker->used, damage->tensor->name);
    if (damage->kind == DAMAGE_MEANT_ZEROS || (damage->kind == DAMAGE_BLANK && is_unused))
        findings_add_warning(&checker->findings, finding);
    else
        findings_add_fault(&checker->findings, finding);
    return TENON_OK;
}

static tenon_status advance(void *user, uint64_t bytes, tenon_fault *fault)
{
    struct checker *checker = user;
    const tenon_check_options *options = &checker->options;
    checker->done_bytes += bytes;
    if (options->progress && options->progress(options->progress_user, checker->done_bytes, checker->total_bytes) != 0)
        return tenon_fail(fault, TENON_ERR_CANCELLED, "check the model again", "the check was cancelled");
    return TENON_OK;
}

static tenon_status check_weights(struct checker *checker, tenon_fault *fault)
{
    const struct damage_listener listener = {note_damage, advance, checker};
    checker->total_bytes = damage_search_bytes(checker->source);
    TENON_TRY(advance(checker, 0, fault));
    for (uint32_t i = 0; checker->has_graph && i < checker->graph.weight_count; i++)
        TENON_TRY(damage_search_packed(checker->source, checker->graph.weights[i].tensor, &listener, fault));
    return damage_search_files(checker->source, &listener, fault);
}

static tenon_status check(struct checker *checker, const char *path, const tenon_check_options *given,
                          tenon_fault *fault)
{
    TENON_TRY(tenon_read_sized(&checker->options, sizeof checker->options, given, "tenon_check_options", fault));
    struct findings *findings = &checker->findings;
    const tenon_status opened =
        source_open_tolerantly(&findings->core, path, &findings->tolerance, &checker->source, fault);
    if (opened == TENON_ERR_IO || (opened != TENON_OK && tenon_path_kind(path) == TENON_PATH_MISSING))
        return opened;
    if (opened != TENON_OK)
        return note(checker, "file", opened, fault);
    if (checker->options.allow_zeros)
        damage_allow_zeros(checker->source);
    TENON_TRY(check_headers(checker, fault));
    return check_weights(checker, fault);
}

tenon_status tenon_check(tenon_runtime *runtime, const char *path, const tenon_check_options *options,
                         tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!runtime || !path || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct checker checker = {.runtime = runtime};
    findings_start(&checker.findings, &runtime->core);
    tenon_status status = check(&checker, path, options, &fault);
    if (status == TENON_OK) {
        json_t *report = report_set(json_object(), "bytes", report_count(checker.done_bytes));
        status = text_from_json(findings_report(&checker.findings, report), json, &fault);
    }
    graph_free(&checker.graph);
    source_close(checker.source);
    names_free(&checker.used);
    findings_free(&checker.findings);
    return conclude(status, &fault, error);
}
