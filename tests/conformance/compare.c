#include "conformance/compare.h"

#include <math.h>

#include "conformance/reference/reference.h"

/* A result may be off by `relative` times its own size, plus `typical` times the root mean square of all results,
 * plus `absolute`. */
struct tolerance {
    double relative;
    double typical;
    double absolute;
};

static const struct tolerance tolerances[] = {
    [PRECISION_EXACT] = {0, 0, 0},         [PRECISION_ELEMENT] = {2e-6, 0, 2e-6}, [PRECISION_SUM] = {1e-5, 1e-5, 0},
    [PRECISION_CHAIN] = {1e-4, 1e-4, 0},   [PRECISION_HALF] = {1e-2, 1e-2, 0},    [PRECISION_BYTES] = {5e-3, 5e-3, 0},
    [PRECISION_ROUNDED] = {4e-2, 4e-2, 0},
};

static double number_at(const struct value *value, const tenon_bytes *rows, size_t i)
{
    const void *element = rows->data + i * sizeof(float);
    return value->operand->type->id == TENON_TYPE_I32 ? (double)*(const int32_t *)element : *(const float *)element;
}

static double root_mean_square(const struct value *value, const tenon_bytes *sequences)
{
    double sum = 0;
    double count = 0;
    for (size_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
        for (size_t i = 0; i < sequences[sequence].length / sizeof(float); i++) {
            const double number = number_at(value, &sequences[sequence], i);
            sum += isfinite(number) ? number * number : 0;
            count++;
        }
    }
    return sqrt(sum / count);
}

static bool is_distinct_id(const struct graph *graph, const struct value *value, const tenon_bytes *rows, size_t i)
{
    const double id = number_at(value, rows, i);
    for (size_t other = i - i % tenon_shape_elements(&value->operand->shape); other < i; other++) {
        if (number_at(value, rows, other) == id)
            return false;
    }
    return id >= 0 && id < graph->id_bound;
}

static bool is_close(double wanted, double got, const struct tolerance *tolerance, double typical)
{
    if (!isfinite(wanted))
        return got == wanted || (isnan(wanted) && isnan(got));
    return fabs(got - wanted) <=
           tolerance->relative * fabs(wanted) + tolerance->typical * typical + tolerance->absolute;
}

static tenon_status compare_value(const struct graph *graph, const struct value *value, const tenon_bytes *wanted,
                                  const tenon_bytes *got, enum precision precision, uint32_t only, tenon_fault *fault)
{
    const double typical = root_mean_square(value, wanted);
    const size_t width = tenon_shape_elements(&value->operand->shape);
    for (uint32_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
        if (only != EVERY_SEQUENCE && only != sequence)
            continue;
        insist(wanted[sequence].length == got[sequence].length, "two records differ in length");
        for (size_t i = 0; i < wanted[sequence].length / sizeof(float); i++) {
            const double right = number_at(value, &wanted[sequence], i);
            const double found = number_at(value, &got[sequence], i);
            const bool agrees = precision == PRECISION_DISTINCT
                                    ? is_distinct_id(graph, value, &got[sequence], i)
                                    : is_close(right, found, &tolerances[precision], typical);
            if (!agrees)
                return tenon_fail(fault, TENON_ERR_PLUGIN, "",
                                  "%s %u, sequence %u, row %zu, element %zu is %.9g, not %.9g",
                                  value->operand->kind == TENON_OPERAND_STATE ? "in the plain layout, state" : "value",
                                  value->operand->index, sequence, i / width, i % width, found, right);
        }
    }
    return TENON_OK;
}

/* A cache is only rounded, in the way that its type prescribes. */
static tenon_status compare_state(const struct graph *graph, uint32_t index, const tenon_bytes *wanted,
                                  const tenon_bytes *got, enum precision precision, uint32_t only, tenon_fault *fault)
{
    const tenon_state *state = &graph->states[index];
    const tenon_operand entries = {.kind = TENON_OPERAND_STATE,
                                   .index = index,
                                   .type = state->type,
                                   .shape = *TENON_SHAPE(reference_entry_floats(state))};
    return compare_value(graph, &(struct value){.operand = &entries}, wanted, got,
                         state->kind == TENON_STATE_CACHE ? PRECISION_EXACT : precision, only, fault);
}

tenon_status record_compare(const struct graph *graph, const struct record *wanted, const struct record *got,
                            enum precision precision, uint32_t only, tenon_fault *fault)
{
    bool any_export = false;
    for (uint32_t i = 0; i < graph->value_count; i++) {
        if (!graph->values[i].exported)
            continue;
        any_export = true;
        TENON_TRY(compare_value(graph, &graph->values[i], wanted->rows[i], got->rows[i], precision, only, fault));
    }
    insist(any_export, "a case exports nothing");
    for (uint32_t i = 0; i < graph->state_count && graph->shows_states; i++)
        TENON_TRY(compare_state(graph, i, wanted->states[i], got->states[i], precision, only, fault));
    return TENON_OK;
}
