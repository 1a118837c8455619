/* The pooling that a model's files ask for: GGUF's pooling_type, or the modules of sentence-transformers. */
#include <stdio.h>
#include <string.h>

#include "engine/embed/embed.h"
#include "sdk/arch/keys.h"
#include "sdk/checked.h"

#define CHOOSE_REMEDY "choose a pooling: last, mean, first or none"

/* sentence-transformers once had a flag for each mode, and now names the mode. */
static const struct mode {
    const char *name;
    const char *flag;
    uint32_t pooling; /* 0: not supported */
} modes[] = {
    {"lasttoken", "pooling.pooling_mode_lasttoken", TENON_POOLING_LAST},
    {"mean", "pooling.pooling_mode_mean_tokens", TENON_POOLING_MEAN},
    {"cls", "pooling.pooling_mode_cls_token", TENON_POOLING_FIRST},
    {"max", "pooling.pooling_mode_max_tokens", 0},
    {"mean_sqrt_len_tokens", "pooling.pooling_mode_mean_sqrt_len_tokens", 0},
    {"weightedmean", "pooling.pooling_mode_weightedmean_tokens", 0},
};

static bool flag_is(const tenon_source *source, const char *key, bool wanted)
{
    tenon_datum datum;
    return tenon_get_key(source, key, 0, &datum) && datum.kind == TENON_DATUM_BOOL && datum.integer == wanted;
}

static bool ends_with(const tenon_datum *datum, const char *ending)
{
    const size_t length = strlen(ending);
    return datum->text_len >= length && memcmp(datum->text + datum->text_len - length, ending, length) == 0;
}

static tenon_status check_modules(const tenon_source *source, tenon_fault *fault)
{
    for (uint32_t index = 0;; index++) {
        char key[32];
        snprintf(key, sizeof key, "modules.%u.type", index);
        tenon_datum type;
        if (!tenon_get_key(source, key, 0, &type) || type.kind != TENON_DATUM_TEXT)
            return TENON_OK;
        if (!ends_with(&type, ".Transformer") && !ends_with(&type, ".Pooling") && !ends_with(&type, ".Normalize"))
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "to embed without that module, " CHOOSE_REMEDY,
                              "modules.json lists %.*s, which is not supported", (int)tenon_min(type.text_len, 100),
                              type.text);
    }
}

static tenon_status read_folder_pooling(const tenon_source *source, uint32_t *pooling, tenon_fault *fault)
{
    TENON_TRY(check_modules(source, fault));
    const char *key = "pooling.pooling_mode";
    const struct mode *found = NULL;
    bool has_several = tenon_key_count(source, key) > 1;
    for (const struct mode *mode = modes; mode < modes + TENON_COUNT(modes); mode++) {
        if (tenon_key_is(source, key, mode->name) || flag_is(source, mode->flag, true)) {
            has_several = has_several || found;
            found = mode;
        }
    }
    if (!found)
        return tenon_fail(fault, TENON_ERR_INVALID, "use an embedding model, or " CHOOSE_REMEDY,
                          "the model does not say how to pool its hidden states");
    if (has_several || found->pooling == 0)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, CHOOSE_REMEDY, "the model's pooling is not supported: %s",
                          has_several ? "it joins several modes" : found->name);
    *pooling = found->pooling;
    return TENON_OK;
}

tenon_status embed_settle_pooling(const tenon_source *source, uint32_t *pooling, tenon_fault *fault)
{
    if (flag_is(source, ".attention.causal", false) || flag_is(source, "config.is_causal", false))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use an embedding model whose attention is causal",
                          "the model's tokens also attend to later ones, which is not supported");
    if (*pooling != 0)
        return TENON_OK;
    tenon_datum type;
    if (!tenon_get_key(source, ".pooling_type", 0, &type))
        return read_folder_pooling(source, pooling, fault);

    static const uint32_t by_type[] = {TENON_POOLING_NONE, TENON_POOLING_MEAN, TENON_POOLING_FIRST, TENON_POOLING_LAST};
    if (type.kind != TENON_DATUM_INTEGER || (uint64_t)type.integer >= TENON_COUNT(by_type))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use an embedding model, or " CHOOSE_REMEDY,
                          "the model's pooling_type is not from 0 to 3; a reranker's is 4");
    *pooling = by_type[type.integer];
    return TENON_OK;
}
