/* PEFT's folders: adapter_config.json, and tensors under the names of the modules that they wrap. */
#include <math.h>
#include <string.h>

#include "files/pattern.h"
#include "lora/peft_names.h"
#include "model/formats/json_file.h"
#include "model/origins.h"
#include "model/source.h"
#include "sdk/arch/names.h"
#include "sdk/arch/recipes.h"
#include "sdk/c_strings.h"
#include "sdk/shape.h"

#define CONFIG_FILE "adapter_config.json"
#define DEFAULT_ALPHA 8

struct peft {
    struct adapter_reading *reading;
    json_t *config;
    struct names pairs;
    tenon_bytes text;
};

/* What wraps a name, or stands within it and means nothing here. "default" is the adapter's name. */
static const char *const noise[] = {".default", ".base_layer", ".modules_to_save"};
static const char *const wrapper = "base_model.model.";

static const struct factor {
    const char *suffix;
    bool is_down;
    bool is_of_table;
} factors[] = {{".lora_A.weight", true, false},
               {".lora_B.weight", false, false},
               {".lora_embedding_A", true, true},
               {".lora_embedding_B", false, true}};

static bool is_set(const json_t *value)
{
    return json_is_true(value) || json_array_size(value) > 0 || json_object_size(value) > 0;
}

static tenon_status check_config(const json_t *config, tenon_fault *fault)
{
    static const char *const variants[] = {"use_dora",          "lora_bias",         "fan_in_fan_out",
                                           "target_parameters", "layer_replication", "trainable_token_indices",
                                           "use_qalora",        "arrow_config",      "alora_invocation_tokens",
                                           "use_bdlora",        "kasa_config"};
    static const char *const changing_the_base[] = {"pissa", "olora", "corda", "lora_ga", "astra"};
    const char *type = json_string_value(json_object_get(config, "peft_type"));
    if (type && strcmp(type, "LORA") != 0)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_MERGE, "its peft_type is %.64s, not LORA", type);
    for (size_t i = 0; i < TENON_COUNT(variants); i++) {
        if (is_set(json_object_get(config, variants[i])))
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_MERGE, CONFIG_FILE " has %s, which is not supported",
                              variants[i]);
    }
    const char *start = json_string_value(json_object_get(config, "init_lora_weights"));
    for (size_t i = 0; start && i < TENON_COUNT(changing_the_base); i++) {
        if (tenon_starts_with(start, changing_the_base[i]))
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_MERGE,
                              "its init_lora_weights is %.64s, which also changes the model's own weights", start);
    }
    return TENON_OK;
}

/* The first of alpha_pattern's expressions that matches the end of the module's name overrides lora_alpha. */
static tenon_status find_alpha(struct peft *peft, const char *module, double *alpha, tenon_fault *fault)
{
    const json_t *value = json_object_get(peft->config, "lora_alpha");
    json_t *patterns = json_object_get(peft->config, "alpha_pattern");
    bool matches = false;
    for (void *each = json_object_iter(patterns); each && !matches; each = json_object_iter_next(patterns, each)) {
        tenon_bytes_truncate(&peft->text, 0);
        if (!tenon_bytes_print(&peft->text, "^(.*\\.)?(%s)$", json_object_iter_key(each)))
            return tenon_fail_memory(fault, "an adapter");
        TENON_TRY(pattern_matches(peft->text.data, module, &matches, fault));
        value = matches ? json_object_iter_value(each) : value;
    }
    if (value && !json_is_number(value))
        return tenon_fail(fault, TENON_ERR_DAMAGED, "correct it", CONFIG_FILE " has an alpha that is no number");
    *alpha = value ? json_number_value(value) : DEFAULT_ALPHA;
    return TENON_OK;
}

static void strip_noise(char *name)
{
    if (tenon_starts_with(name, wrapper))
        memmove(name, name + strlen(wrapper), strlen(name + strlen(wrapper)) + 1);
    for (size_t i = 0; i < TENON_COUNT(noise); i++) {
        char *found = strstr(name, noise[i]);
        const char *rest = found ? found + strlen(noise[i]) : NULL;
        if (rest && (*rest == '.' || *rest == '\0'))
            memmove(found, rest, strlen(rest) + 1);
    }
}

/* `module` has room for a longer ending than ".weight". */
static tenon_status add_factor(struct peft *peft, char *module, const struct factor *factor, const tenon_tensor *tensor,
                               tenon_fault *fault)
{
    tenon_arena *arena = &peft->reading->adapters->arena;
    double alpha = 0;
    TENON_TRY(find_alpha(peft, module, &alpha, fault));
    memcpy(module + strlen(module), ".weight", sizeof ".weight");
    struct named *named = names_add(&peft->pairs, arena, module);
    if (named && !named->value)
        named->value = tenon_arena_allocate(arena, 1, sizeof(struct lora_pair));
    struct lora_pair *pair = named ? named->value : NULL;
    if (!pair)
        return tenon_fail_memory(fault, "an adapter");
    const tenon_tensor **place = factor->is_down ? &pair->down : &pair->up;
    if (*place || tensor->shape.rank != 2 || tenon_shape_elements(&tensor->shape) == 0)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_MERGE,
                          "the tensor %s (%s) is no plain matrix, or is the second for its module", tensor->name,
                          tenon_shape_print(&tensor->shape).text);

    tenon_source *source = peft->reading->adapter->source;
    if (factor->is_down && factor->is_of_table) {
        tenon_transpose(source, tensor->name, tensor);
        tensor = tenon_find_tensor(source, tensor->name);
    }
    *place = tensor;
    pair->is_of_table = factor->is_of_table;
    const double rank = (double)tenon_shape_width(&tensor->shape);
    if (!factor->is_down)
        pair->scale = (float)(alpha / (json_is_true(json_object_get(peft->config, "use_rslora")) ? sqrt(rank) : rank));
    return source_check(source, fault);
}

/* Takes a factor out of the source. A whole tensor stays, under the checkpoint's name for it. */
static tenon_status sort_tensor(struct peft *peft, const tenon_tensor *tensor, tenon_fault *fault)
{
    tenon_source *source = peft->reading->adapter->source;
    char *name = tenon_arena_copy(&peft->reading->adapters->arena, tensor->name, strlen(tensor->name));
    if (!name)
        return tenon_fail_memory(fault, "an adapter");
    strip_noise(name);
    const struct factor *factor = factors;
    while (factor < factors + TENON_COUNT(factors) && !tenon_ends_with(name, factor->suffix))
        factor++;
    if (factor < factors + TENON_COUNT(factors)) {
        name[strlen(name) - strlen(factor->suffix)] = '\0';
        TENON_TRY(add_factor(peft, name, factor, tensor, fault));
        source->api->remove_tensor(source, tensor->name);
        return TENON_OK;
    }
    source->api->remove_tensor(source, tensor->name);
    tenon_tensor whole = *tensor;
    whole.name = name;
    if (!strstr(name, ".original_module."))
        source->api->define_tensor(source, &whole);
    return source_check(source, fault);
}

static tenon_status check_pairs(const struct names *pairs, tenon_fault *fault)
{
    for (uint64_t index = 0; index < names_count(pairs); index++) {
        const char *name = names_at(pairs, index)->name;
        const struct lora_pair *pair = names_at(pairs, index)->value;
        if (!pair->down || !pair->up)
            return tenon_fail(fault, TENON_ERR_DAMAGED, "download or save the adapter again",
                              "lora_%c is missing for %s", pair->down ? 'B' : 'A', name);
        if (pair->down->shape.dims[pair->is_of_table ? 1 : 0] != pair->up->shape.dims[1])
            return tenon_fail(fault, TENON_ERR_DAMAGED, "download or save the adapter again",
                              "lora_A and lora_B for %s differ in rank: they are %s and %s", name,
                              tenon_shape_print(&pair->down->shape).text, tenon_shape_print(&pair->up->shape).text);
    }
    return TENON_OK;
}

static tenon_status replace_whole_tensors(struct adapter_reading *reading, tenon_fault *fault)
{
    tenon_source *source = reading->adapter->source;
    TENON_TRY(peft_translate(reading, source, fault));
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        const tenon_tensor *tensor = tenon_find_tensor(source, name);
        if (tensor && origin_name(source, tensor))
            TENON_TRY(reading_replace(reading, tensor, fault));
    }
    return TENON_OK;
}

static tenon_status read_folder(struct peft *peft, tenon_fault *fault)
{
    tenon_source *source = peft->reading->adapter->source;
    TENON_TRY(json_file_read(source_path(source), CONFIG_FILE, &peft->config, fault));
    if (!peft->config)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "download it too", "its " CONFIG_FILE " is missing");
    TENON_TRY(check_config(peft->config, fault));

    uint64_t count = 0; /* new names join the end of the list */
    while (source->api->tensor_name(source, count))
        count++;
    for (uint64_t index = 0; index < count; index++) {
        const tenon_tensor *tensor = tenon_find_tensor(source, source->api->tensor_name(source, index));
        if (tensor)
            TENON_TRY(sort_tensor(peft, tensor, fault));
    }
    TENON_TRY(check_pairs(&peft->pairs, fault));
    TENON_TRY(replace_whole_tensors(peft->reading, fault));
    return peft_add_pairs(peft->reading, &peft->pairs, fault);
}

tenon_status read_peft_adapter(struct adapter_reading *reading, tenon_fault *fault)
{
    struct peft peft = {.reading = reading};
    const tenon_status status = read_folder(&peft, fault);
    json_decref(peft.config);
    names_free(&peft.pairs);
    tenon_bytes_free(&peft.text);
    return status;
}
