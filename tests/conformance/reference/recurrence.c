/* Operations with a recurrent state. */
#include <math.h>
#include <string.h>

#include "conformance/reference/definitions.h"

/* The write slot. A sequence's first row fills it from the read slot, and each row then updates it. */
static float *slot_for(const struct row *row, const struct reference_state *state)
{
    const size_t floats = reference_unit_floats(state->description);
    const uint32_t read_slot = row->step->read_slots[row->sequence];
    float *slot = state->units + row->step->write_slots[row->sequence] * floats;
    for (size_t i = 0; row->is_first && i < floats; i++)
        slot[i] = read_slot == TENON_NOWHERE ? 0 : state->units[read_slot * floats + i];
    return slot;
}

static void keep_row_slot(const struct row *row, const struct reference_state *state, const float *slot)
{
    const size_t floats = reference_unit_floats(state->description);
    const uint32_t *row_slots = row->step->row_slots;
    if (row_slots && row_slots[row->number] != TENON_NOWHERE)
        memcpy(state->units + row_slots[row->number] * floats, slot, floats * sizeof *slot);
}

static bool causal_conv(const struct row *row)
{
    const size_t channels = width_of(row, 0);
    const size_t taps = width_of(row, 2);
    const float *x = row->inputs[0];
    const float *weight = row->inputs[2];
    float *past = slot_for(row, row->inputs[1]);
    float *result = row->output;

    for (size_t c = 0; c < channels; c++) {
        double sum = (double)weight[c * taps + taps - 1] * x[c];
        for (size_t j = 0; j + 1 < taps; j++) {
            sum += (double)weight[c * taps + j] * past[j * channels + c];
            past[j * channels + c] = j + 2 < taps ? past[(j + 1) * channels + c] : x[c];
        }
        result[c] = (float)sum;
    }
    keep_row_slot(row, row->inputs[1], past);
    return true;
}

static bool delta_rule(const struct row *row)
{
    const size_t key_size = width_of(row, 1);
    const size_t value_size = width_of(row, 2);
    const double epsilon = attribute(row, "epsilon");
    const float *decays = row->inputs[3];
    const float *betas = row->inputs[4];
    float *slot = slot_for(row, row->inputs[5]);

    for (size_t head = 0; head < vectors_of(row, 2); head++) {
        const float *q = (const float *)row->inputs[0] + head % vectors_of(row, 0) * key_size;
        const float *k = (const float *)row->inputs[1] + head % vectors_of(row, 1) * key_size;
        const float *v = (const float *)row->inputs[2] + head * value_size;
        const double q_factor = attribute(row, "scale") / sqrt(sum_of_squares(q, key_size) + epsilon);
        const double k_factor = 1 / sqrt(sum_of_squares(k, key_size) + epsilon);
        const double decay = exp((double)decays[head]);
        float *s = slot + head * key_size * value_size;
        float *o = (float *)row->output + head * value_size;

        for (size_t j = 0; j < value_size; j++) {
            double recalled = 0;
            for (size_t i = 0; i < key_size; i++)
                recalled += decay * s[i * value_size + j] * k[i] * k_factor;
            const double delta = betas[head] * (v[j] - recalled);

            double answer = 0;
            for (size_t i = 0; i < key_size; i++) {
                s[i * value_size + j] = (float)(decay * s[i * value_size + j] + k[i] * k_factor * delta);
                answer += s[i * value_size + j] * q_factor * q[i];
            }
            o[j] = (float)answer;
        }
    }
    keep_row_slot(row, row->inputs[5], slot);
    return true;
}

const struct definition reference_recurrence[] = {
    {"causal_conv/1", causal_conv},
    {"delta_rule/1", delta_rule},
    {0},
};
