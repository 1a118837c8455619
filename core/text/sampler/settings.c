#include "text/sampler/settings.h"

#include <float.h>
#include <math.h>

#include "sdk/os/entropy.h"
#include "text/fields.h"

const char *const sampler_fields[] = {
    "temperature",
    "top_k",
    "top_p",
    "min_p",
    "typical_p",
    "repeat_penalty",
    "repeat_last_n",
    "presence_penalty",
    "frequency_penalty",
    "dry_multiplier",
    "dry_base",
    "dry_allowed_length",
    "dry_penalty_last_n",
    "dry_sequence_breakers",
    "logit_bias",
    "seed",
    NULL,
};

struct range {
    double least, most;
    bool is_whole; /* and kept as a uint32_t, with UINT32_MAX for -1; otherwise as a float */
    const char *words;
};

static const struct range any_number = {-FLT_MAX, FLT_MAX, false, "a number"};
static const struct range from_zero = {0, FLT_MAX, false, "a number, 0 or more"};
static const struct range above_zero = {FLT_MIN, FLT_MAX, false, "a number above 0"};
static const struct range from_one = {1, FLT_MAX, false, "a number, 1 or more"};
static const struct range fraction = {0, 1, false, "a number from 0 to 1"};
static const struct range count = {0, DBL_MAX, true, "a whole number, 0 or more"};
static const struct range count_or_all = {-1, DBL_MAX, true, "a whole number, 0 or more, or -1 for all"};

struct setting {
    const char *name;
    size_t offset;
    const struct range *range;
    double usual;
    const char *key; /* under which a file may recommend a value, or NULL */
};

#define FIELD(name) #name, offsetof(struct sampling, name)

static const struct setting settings[] = {
    {FIELD(temperature), &from_zero, 0.8, "general.sampling.temp"},
    {FIELD(top_k), &count_or_all, 40, "general.sampling.top_k"},
    {FIELD(top_p), &fraction, 0.95, "general.sampling.top_p"},
    {FIELD(min_p), &fraction, 0.05, "general.sampling.min_p"},
    {FIELD(typical_p), &fraction, 1, "generation.typical_p"},
    {FIELD(repeat_penalty), &above_zero, 1, "general.sampling.penalty_repeat"},
    {FIELD(repeat_last_n), &count_or_all, 64, "general.sampling.penalty_last_n"},
    {FIELD(presence_penalty), &any_number, 0, "generation.presence_penalty"},
    {FIELD(frequency_penalty), &any_number, 0, "generation.frequency_penalty"},
    {FIELD(dry_multiplier), &from_zero, 0, NULL},
    {FIELD(dry_base), &from_one, 1.75, NULL},
    {FIELD(dry_allowed_length), &count, 2, NULL},
    {FIELD(dry_penalty_last_n), &count_or_all, -1, NULL},
};

static bool is_in_range(const struct range *range, double number)
{
    return number >= range->least && number <= range->most && (!range->is_whole || number == floor(number));
}

static double recommended(const tenon_source *source, const struct setting *setting)
{
    tenon_datum datum;
    if (!setting->key || !source->api->get_key(source, setting->key, 0, &datum))
        return setting->usual;
    const bool is_number = datum.kind == TENON_DATUM_INTEGER || datum.kind == TENON_DATUM_REAL;
    if (is_number && is_in_range(setting->range, datum.real))
        return datum.real;
    tenon_notice(source->core, "%s is not %s; using the usual value instead", setting->key, setting->range->words);
    return setting->usual;
}

static void store(struct sampling *sampling, const struct setting *setting, double number)
{
    void *field = (char *)sampling + setting->offset;
    if (setting->range->is_whole)
        *(uint32_t *)field = number < 0 || number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
    else
        *(float *)field = (float)number;
}

tenon_status sampling_read(const tenon_source *source, const json_t *request, struct sampling *sampling,
                           tenon_fault *fault)
{
    for (const struct setting *setting = settings; setting < settings + TENON_COUNT(settings); setting++) {
        const json_t *field = field_of(request, setting->name);
        if (field && !(json_is_number(field) && is_in_range(setting->range, json_number_value(field))))
            return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"%s\" must be %s", setting->name,
                              setting->range->words);
        store(sampling, setting, field ? json_number_value(field) : recommended(source, setting));
    }

    const json_t *seed = field_of(request, "seed");
    if (seed && !json_is_integer(seed))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"seed\" must be a whole number");
    sampling->seed = seed && json_integer_value(seed) != -1 ? (uint64_t)json_integer_value(seed) : tenon_entropy();
    return TENON_OK;
}
