#include "cli/options/placement.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DECIMAL_CHARACTERS "0123456789."

/* Returns what follows the number, or NULL if `text` starts with none. */
static const char *read_decimal(const char *text, long double *number)
{
    char *end = NULL;
    *number = strtold(text, &end);
    return end > text && end == text + strspn(text, DECIMAL_CHARACTERS) ? end : NULL;
}

/* G and GiB are powers of 1,024, and GB of 1,000. 0 for no such unit. */
static long double unit_bytes(const char *unit)
{
    static const char prefixes[] = "KMGT";
    if (!*unit || strcasecmp(unit, "B") == 0)
        return 1;
    for (int power = 1; prefixes[power - 1]; power++) {
        if (strncasecmp(unit, prefixes + power - 1, 1) != 0)
            continue;
        if (!unit[1] || strcasecmp(unit + 1, "iB") == 0)
            return powl(1024, power);
        return strcasecmp(unit + 1, "B") == 0 ? powl(1000, power) : 0;
    }
    return 0;
}

static bool read_budget(const char *text, tenon_budget *budget, struct pool *pool, struct failure *failure)
{
    const size_t name_length = strcspn(text, "=");
    long double number = 0;
    const char *unit = name_length > 0 && text[name_length] ? read_decimal(text + name_length + 1, &number) : NULL;
    const long double bytes = unit ? number * unit_bytes(unit + strspn(unit, " ")) : 0;
    if (bytes < 1 || bytes > INT64_MAX)
        return fail_usage(failure, "--memory takes a device and a size, such as cpu=8G or cuda:0=1.5GiB, not \"%s\"",
                          text);
    *budget = (tenon_budget){pool_format(pool, "%.*s", (int)name_length, text), (uint64_t)bytes};
    return true;
}

static bool read_budgets(struct texts texts, tenon_model_options *model, struct pool *pool, struct failure *failure)
{
    tenon_budget *budgets = pool_allocate(pool, texts.count + 1, sizeof *budgets);
    for (size_t i = 0; i < texts.count; i++) {
        if (!read_budget(texts.list[i], &budgets[i], pool, failure))
            return false;
    }
    model->budgets = budgets;
    model->budget_count = (uint32_t)texts.count;
    return true;
}

static bool read_split(const char *text, tenon_model_options *model, struct pool *pool, struct failure *failure)
{
    float *shares = pool_allocate(pool, strlen(text) + 1, sizeof *shares);
    model->split = shares;
    for (const char *rest = text;; rest++) {
        long double share = 0;
        rest = read_decimal(rest, &share);
        if (!rest || share > FLT_MAX || (*rest && !strchr(",/", *rest)))
            return fail_usage(failure, "-ts takes a share for each device, such as 3,1, not \"%s\"", text);
        shares[model->split_count++] = (float)share;
        if (!*rest)
            return true;
    }
}

bool read_adapters(const struct options *options, const tenon_adapter **adapters, uint32_t *count, struct pool *pool,
                   struct failure *failure)
{
    tenon_adapter *list =
        pool_allocate(pool, options->adapters.count + options->scaled_adapters.count + 1, sizeof *list);
    *adapters = list;
    for (*count = 0; *count < options->adapters.count; ++*count)
        list[*count] = (tenon_adapter){options->adapters.list[*count], 1};
    for (size_t i = 0; i < options->scaled_adapters.count; i++) {
        const char *text = options->scaled_adapters.list[i];
        const char *colon = strrchr(text, ':');
        const bool is_negative = colon && colon[1] == '-';
        long double scale = 0;
        const char *rest = colon ? read_decimal(colon + 1 + is_negative, &scale) : NULL;
        if (!rest || *rest)
            return fail_usage(failure, "--lora-scaled takes an adapter and a number, such as lora.gguf:0.5, not \"%s\"",
                              text);
        list[(*count)++] = (tenon_adapter){pool_format(pool, "%.*s", (int)(colon - text), text),
                                           (double)(is_negative ? -scale : scale)};
    }
    return true;
}

/* On the command line, -1 leaves the count open. */
static uint32_t layer_count(struct integer option)
{
    if (!option.given || option.value < 0)
        return 0;
    return option.value == 0 ? TENON_ZERO : (uint32_t)option.value;
}

bool read_placement(const struct options *options, tenon_model_options *model, struct pool *pool,
                    struct failure *failure)
{
    *model = (tenon_model_options){
        .size = sizeof *model,
        .threads = options->threads.value > 0 ? (uint32_t)options->threads.value : 0,
        .device = options->device,
        .quant = options->quant,
        .allow_zeros = options->allow_zeros,
        .private_copy = options->private_copy,
        .device_layers = layer_count(options->gpu_layers),
        .host_expert_layers = layer_count(options->host_expert_layers),
    };
    return read_adapters(options, &model->adapters, &model->adapter_count, pool, failure) &&
           read_budgets(options->budgets, model, pool, failure) &&
           (!options->split || read_split(options->split, model, pool, failure));
}
