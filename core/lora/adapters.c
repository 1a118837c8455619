#include "lora/adapters.h"

#include <math.h>
#include <string.h>

#include "lora/reading.h"
#include "model/damage/damage.h"
#include "model/digest.h"
#include "model/purpose.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/arch/names.h"
#include "sdk/checksum.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"
#include "sdk/usual_names.h"

#define MOST_SCALE 1e6

/* An adapter changes the token table and the output matrix apart, even where the model has one tensor for both. */
static void untie_output(tenon_source *model, const char *name)
{
    const tenon_tensor *table = tenon_find_tensor(model, TENON_TOKEN_TABLE);
    if (!table || source_has_tensor(model, TENON_OUTPUT_MATRIX) ||
        (strcmp(name, TENON_TOKEN_TABLE) != 0 && strcmp(name, TENON_OUTPUT_MATRIX) != 0))
        return;
    tenon_tensor output = *table;
    output.name = TENON_OUTPUT_MATRIX;
    model->api->define_tensor(model, &output);
    tenon_set_flag(model, ".tied_output", false);
}

static tenon_status find_base(const struct adapter_reading *reading, const char *name, const tenon_tensor **base,
                              tenon_fault *fault)
{
    tenon_source *model = reading->target->model;
    untie_output(model, name);
    *base = tenon_find_tensor(model, name);
    TENON_TRY(source_check(model, fault));
    if (!*base)
        return tenon_fail(fault, TENON_ERR_INVALID, REMEDY_BASE,
                          "it adapts the tensor %s, which the model does not have", name);
    return TENON_OK;
}

static bool pair_fits(const struct lora_pair *pair, const tenon_shape *base)
{
    const tenon_shape *down = &pair->down->shape;
    const tenon_shape *up = &pair->up->shape;
    const uint64_t rank = tenon_shape_width(up);
    const uint64_t width = tenon_shape_width(base);
    if (rank == 0 || base->rank > 3 || tenon_type_is_integer(pair->down->type) || tenon_type_is_integer(pair->up->type))
        return false;
    if (pair->is_of_table)
        return tenon_shape_equal(down, TENON_SHAPE(tenon_shape_rows(base), rank)) &&
               tenon_shape_equal(up, TENON_SHAPE(width, rank));
    if (base->rank == 3)
        return tenon_shape_equal(down, TENON_SHAPE(base->dims[0], rank, width)) &&
               tenon_shape_equal(up, TENON_SHAPE(base->dims[0], base->dims[1], rank));

    /* A writer may leave out a leading dimension of 1. */
    return down->rank <= 2 && tenon_shape_rows(down) == rank && tenon_shape_width(down) == width && up->rank <= 2 &&
           tenon_shape_rows(up) == tenon_shape_rows(base);
}

tenon_status reading_add_pair(struct adapter_reading *reading, const char *name, struct lora_pair pair,
                              tenon_fault *fault)
{
    const tenon_tensor *base = NULL;
    TENON_TRY(find_base(reading, name, &base, fault));
    if (!pair_fits(&pair, &base->shape))
        return tenon_fail(fault, TENON_ERR_INVALID, REMEDY_BASE,
                          "its matrices for the tensor %s are %s %s and %s %s, which do not fit the model's shape %s",
                          name, pair.down->type->name, tenon_shape_print(&pair.down->shape).text, pair.up->type->name,
                          tenon_shape_print(&pair.up->shape).text, tenon_shape_print(&base->shape).text);
    const double scale = pair.scale * reading->adapter->scale;
    if (!(fabs(scale) <= MOST_SCALE * MOST_SCALE))
        return tenon_fail(fault, TENON_ERR_DAMAGED, "correct its alpha", "its scale for the tensor %s is not finite",
                          name);
    reading->applied++;
    if (scale == 0)
        return TENON_OK;

    struct adapters *adapters = reading->adapters;
    struct named *named = names_add(&adapters->pairs, &adapters->arena, name);
    pair.scale = (float)scale;
    pair.next = named ? named->value : NULL;
    if (!named || !(named->value = tenon_arena_copy(&adapters->arena, &pair, sizeof pair)))
        return tenon_fail_memory(fault, "an adapter");
    return TENON_OK;
}

tenon_status reading_replace(struct adapter_reading *reading, const tenon_tensor *tensor, tenon_fault *fault)
{
    const tenon_tensor *base = NULL;
    TENON_TRY(find_base(reading, tensor->name, &base, fault));
    if (tenon_shape_elements(&tensor->shape) != tenon_shape_elements(&base->shape) ||
        tenon_shape_width(&tensor->shape) != tenon_shape_width(&base->shape))
        return tenon_fail(fault, TENON_ERR_INVALID, REMEDY_BASE "; if it added tokens, " REMEDY_MERGE,
                          "it has the tensor %s in the shape %s, but the model's is %s", tensor->name,
                          tenon_shape_print(&tensor->shape).text, tenon_shape_print(&base->shape).text);
    reading->applied++;
    tenon_source *model = reading->target->model;
    if (reading->adapter->scale != 0)
        model->api->define_tensor(model, tensor);
    return source_check(model, fault);
}

static tenon_status vet_tensors(tenon_source *source, tenon_fault *fault)
{
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        const tenon_tensor *tensor = tenon_find_tensor(source, name);
        TENON_TRY(tensor ? damage_vet_origins(source, tensor, fault) : source_check(source, fault));
    }
    return TENON_OK;
}

static tenon_status open_adapter(struct adapter_reading *reading, const tenon_adapter *wanted, tenon_fault *fault)
{
    if (!(fabs(wanted->scale) <= MOST_SCALE))
        return tenon_fail(fault, TENON_ERR_INVALID, "give a number such as 1", "an adapter's scale is %g",
                          wanted->scale);
    reading->adapter->scale = wanted->scale;
    TENON_TRY(source_open(reading->target->model->core, wanted->path, &reading->adapter->source, fault));
    tenon_source *source = reading->adapter->source;
    if (strcmp(source_purpose(source), "adapter") != 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "give a LoRA in GGUF, or a folder with adapter_config.json",
                          "%s is no LoRA adapter; its kind is \"%s\"", wanted->path, source_purpose(source));
    if (reading->target->allows_zeros)
        damage_allow_zeros(source);
    TENON_TRY(vet_tensors(source, fault));

    tenon_status status =
        tenon_is_hugging_face(source) ? read_peft_adapter(reading, fault) : read_gguf_adapter(reading, fault);
    if (status == TENON_OK && reading->applied == 0)
        status = tenon_fail(fault, TENON_ERR_INVALID, REMEDY_BASE, "it changes nothing in the language model");
    if (status != TENON_OK)
        tenon_fault_locate(fault, "the adapter %s", wanted->path);
    return status;
}

tenon_status adapters_open(struct adapters *adapters, const struct adapter_target *target, const tenon_adapter *wanted,
                           uint32_t count, tenon_fault *fault)
{
    if (count > 0 && !wanted)
        return tenon_fail(fault, TENON_ERR_INVALID, "point to them, or count none", "the adapters are NULL");
    if (count > MOST_ADAPTERS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "merge some of them first (tenon convert --lora)",
                          "there are %u adapters, and the limit is %d", count, MOST_ADAPTERS);
    for (uint32_t i = 0; i < count; i++) {
        struct adapter_reading reading = {adapters, &adapters->list[adapters->count++], target, 0};
        TENON_TRY(open_adapter(&reading, &wanted[i], fault));
    }
    return TENON_OK;
}

struct lora_pair *adapters_find(const struct adapters *adapters, const char *name)
{
    const struct named *named = adapters ? names_find(&adapters->pairs, name) : NULL;
    return named ? named->value : NULL;
}

tenon_status adapters_check_used(const struct adapters *adapters, tenon_fault *fault)
{
    for (uint64_t index = 0; index < names_count(&adapters->pairs); index++) {
        const struct named *named = names_at(&adapters->pairs, index);
        for (const struct lora_pair *pair = named->value; pair; pair = pair->next) {
            if (!pair->is_used)
                return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "merge it instead (tenon convert --lora)",
                                  "an adapter changes the tensor %s, which the model does not use as a matrix",
                                  named->name);
        }
    }
    return TENON_OK;
}

uint64_t adapters_digest(const struct adapters *adapters, uint64_t digest)
{
    for (const struct adapter *adapter = adapters->list; adapter < adapters->list + adapters->count; adapter++) {
        const uint64_t own = source_digest(adapter->source);
        digest = adapter->scale != 0 ? tenon_checksum(&own, sizeof own, digest) : digest;
    }
    for (uint64_t index = 0; index < names_count(&adapters->pairs); index++) {
        for (const struct lora_pair *pair = names_at(&adapters->pairs, index)->value; pair; pair = pair->next)
            digest = tenon_checksum(&pair->scale, sizeof pair->scale, digest);
    }
    return digest;
}

void adapters_close(struct adapters *adapters)
{
    for (uint32_t i = 0; i < adapters->count; i++) {
        source_close(adapters->list[i].stand_ins);
        source_close(adapters->list[i].source);
    }
    names_free(&adapters->pairs);
    tenon_arena_free(&adapters->arena);
}
