#include "engine/drafts/draft.h"

#include <inttypes.h>
#include <string.h>

#include <tenon/plugin/draft.h>

#include "engine/architecture.h"
#include "engine/model.h"
#include "model/damage/agreement.h"
#include "model/damage/damage.h"
#include "model/purpose.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/sized.h"
#include "sdk/text/keys.h"

#define PAIRING_REMEDY "use a draft that was made for this model, or a smaller model of its family"

/* Beyond these the last guess is seldom right. Each guess also takes a copy of any recurrent state. */
#define USUAL_LOOKUP_GUESSES 15
#define USUAL_GUESSES 7
#define USUAL_RECURRENT_GUESSES 4

/* Members of a family differ in their few added tokens. */
#define MOST_DIFFERING_SHARE 20

static tenon_status check_options(const tenon_model_options *options, tenon_fault *fault)
{
    if (options->draft_kind > TENON_DRAFT_OWN)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use one of TENON_DRAFT_*, or upgrade tenon",
                          "there is no kind of draft %u", options->draft_kind);
    if (options->draft && options->draft_kind != TENON_DRAFT_FILE)
        return tenon_fail(fault, TENON_ERR_INVALID, "give one of them",
                          "both a draft's file and another kind are given");
    if (options->draft_tokens > 0 && !options->draft && options->draft_kind == TENON_DRAFT_FILE)
        return tenon_fail(fault, TENON_ERR_INVALID, "name one (--draft)",
                          "%u tokens are to be guessed, but there is no draft", options->draft_tokens);
    if (options->draft_tokens > MOST_GUESSES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for fewer", "%u tokens are to be guessed, but the limit is %d",
                          options->draft_tokens, MOST_GUESSES);
    return TENON_OK;
}

/* Leaves `table` zero if the plugin has none. */
static tenon_status read_table(const struct arch_choice *arch, tenon_draft *table, tenon_fault *fault)
{
    const void *given = arch->table(TENON_DRAFT_TABLE);
    TENON_TRY(tenon_read_sized(table, sizeof *table, given, TENON_DRAFT_TABLE, fault));
    TENON_TRY(tenon_check_reserved(table->reserved, TENON_DRAFT_TABLE, fault));
    if (!given || (table->is_alone && table->translate && table->build))
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                      "the table %s of the plugin %s lacks a function", TENON_DRAFT_TABLE, arch->plugin);
}

static tenon_status compare_tokens(const tenon_source *own, const tenon_source *draft, tenon_fault *fault)
{
    const uint64_t own_count = tenon_key_count(own, TENON_KEY_TOKENS);
    const uint64_t draft_count = tenon_key_count(draft, TENON_KEY_TOKENS);
    uint64_t differing = 0;
    tenon_datum ours;
    tenon_datum theirs;
    for (uint64_t id = 0; id < tenon_min(own_count, draft_count); id++) {
        tenon_get_key(own, TENON_KEY_TOKENS, id, &ours);
        tenon_get_key(draft, TENON_KEY_TOKENS, id, &theirs);
        differing += ours.text_len != theirs.text_len ||
                     (ours.text_len > 0 && memcmp(ours.text, theirs.text, ours.text_len) != 0);
    }
    if (differing <= own_count / MOST_DIFFERING_SHARE)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID, PAIRING_REMEDY,
                      "its vocabulary is not the model's: they have %" PRIu64 " and %" PRIu64 " tokens, and %" PRIu64
                      " ids mean other text",
                      draft_count, own_count, differing);
}

static tenon_status open_follower(tenon_model *model, struct pass_builder *builder, tenon_fault *fault)
{
    tenon_source *source = builder->source;
    struct arch_choice arch;
    const tenon_vocab *vocab = NULL;
    TENON_TRY(source_require_model(source, fault));
    TENON_TRY(architecture_find(model->runtime, source, &arch, fault));
    TENON_TRY(vocab_import(source, fault));
    TENON_TRY(architecture_translate(&arch, source, fault));
    TENON_TRY(model_vocab(model, &vocab, fault));
    builder->build = arch.arch.build;
    model->draft.guesser = GUESSER_FOLLOWER;
    return compare_tokens(vocab->source, source, fault);
}

static tenon_status open_source(tenon_model *model, const tenon_model_options *options, const char *path,
                                tenon_fault *fault)
{
    const struct arch_choice *arch = &model->vocab.arch;
    struct pass_builder *builder = &model->builders[PASS_DRAFT];
    tenon_draft table;
    TENON_TRY(read_table(arch, &table, fault));
    const bool is_own = options->draft_kind == TENON_DRAFT_OWN;
    if (is_own && !table.build)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a smaller model as the draft, or lookup",
                          "the architecture plugin %s knows of no prediction layer", arch->plugin);

    TENON_TRY(is_own ? source_open_again(model->source, &builder->source, fault)
                     : source_open(model->source->core, path, &builder->source, fault));
    if (options->allow_zeros)
        damage_allow_zeros(builder->source);
    if (!is_own && !(table.build && table.is_alone(builder->source)))
        return open_follower(model, builder, fault);
    builder->build = table.build;
    model->draft.guesser = GUESSER_HEAD;
    table.translate(builder->source);
    return source_check(builder->source, fault);
}

tenon_status draft_open(tenon_model *model, const tenon_model_options *options, tenon_fault *fault)
{
    TENON_TRY(check_options(options, fault));
    model->draft = (struct draft){.most_guesses = options->draft_tokens, .is_fixed = options->draft_tokens > 0};
    if (options->draft_kind == TENON_DRAFT_LOOKUP)
        model->draft.guesser = GUESSER_LOOKUP;
    const char *path = options->draft_kind == TENON_DRAFT_OWN ? source_path(model->source) : options->draft;
    const tenon_status status = path ? open_source(model, options, path, fault) : TENON_OK;
    if (status != TENON_OK)
        tenon_fault_locate(fault, "the draft in %s", path);
    return status;
}

static bool is_fed_as_promised(const struct graph *graph, uint32_t hidden)
{
    const struct graph_feed *feed = graph_find_feed(graph, PASS_DRAFT, HIDDEN_OUTPUT);
    const uint32_t own = graph_find_output(graph, HIDDEN_OUTPUT);
    return feed && hidden < graph->output_count && own < graph->output_count && feed->type->id == TENON_TYPE_F32 &&
           tenon_shape_elements(&feed->shape) == graph_output_width(graph, own) &&
           graph_output_width(graph, hidden) == graph_output_width(graph, own) &&
           (!graph->passes[PASS_DRAFT].has_states || graph->passes[PASS_DRAFT].keeper == PASS_MODEL);
}

static tenon_status check_graph(const tenon_model *model, tenon_fault *fault)
{
    const struct graph *graph = &model->network.graph;
    const tenon_source *source = graph->passes[PASS_DRAFT].source;
    const uint32_t logits = graph_find_pass_output(graph, PASS_DRAFT, LOGITS_OUTPUT);
    const bool is_head = model->draft.guesser == GUESSER_HEAD;
    if (logits == graph->output_count)
        return tenon_fail(fault, TENON_ERR_INVALID, PAIRING_REMEDY, "the draft in %s gives no logits",
                          source_path(source));
    if (is_head && !is_fed_as_promised(graph, graph_find_pass_output(graph, PASS_DRAFT, HIDDEN_OUTPUT)))
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "the plugin %s does not join its draft to its model as <tenon/plugin/draft.h> says",
                          model->vocab.arch.plugin);
    if (is_head && graph_output_width(graph, logits) != tenon_model_logit_count(model))
        return tenon_fail(fault, TENON_ERR_INVALID, PAIRING_REMEDY,
                          "the draft in %s has %u tokens, but the model has %u", source_path(source),
                          graph_output_width(graph, logits), tenon_model_logit_count(model));
    return is_head ? TENON_OK : agreement_check_tensors(source, fault);
}

tenon_status draft_check(tenon_model *model, tenon_fault *fault)
{
    struct draft *draft = &model->draft;
    if (draft->guesser == GUESSER_NONE)
        return TENON_OK;
    if (!draft->is_fixed && model->network.graph.passes[PASS_MODEL].recurrent)
        draft->most_guesses = USUAL_RECURRENT_GUESSES;
    else if (!draft->is_fixed)
        draft->most_guesses = draft->guesser == GUESSER_LOOKUP ? USUAL_LOOKUP_GUESSES : USUAL_GUESSES;
    return draft->guesser == GUESSER_LOOKUP ? TENON_OK : check_graph(model, fault);
}
