#version 460
/* The causal convolution. No row waits for another: what came before it is in earlier rows of x, or else in the slot. */
#define ARGUMENTS gpu_conv
#include "common.glsl"

#include "functions.glsl"
#include "step.glsl"

void main()
{
    if (!find_place() || down >= row_count() || across * THREADS + THREAD >= a.channels)
        return;
    const uint channel = across * THREADS + THREAD;
    const uint sequence = step_word(a.step.sequences + down);
    const uint earlier_rows = down - step_word(a.step.starts + sequence);
    const bool is_last = down + 1u == step_word(a.step.starts + sequence + 1u);
    const uint past = step_word(a.step.read_slots + sequence);
    const uint left = is_last ? step_word(a.step.write_slots + sequence) : GPU_NOWHERE;
    const uint kept = step_word(a.step.row_slots + down);

    float sum = 0.0;
    for (uint tap = 0u; tap < a.taps; tap++) {
        const uint age = a.taps - 1u - tap;
        float x = 0.0;
        if (age <= earlier_rows)
            x = Floats(a.x).at[(down - age) * a.channels + channel];
        else if (past != GPU_NOWHERE)
            x = Floats(item_of(a.slots, past)).at[(earlier_rows + tap) * a.channels + channel];
        sum += Floats(a.weight).at[channel * a.taps + tap] * x;
        if (tap > 0u && left != GPU_NOWHERE)
            Floats(item_of(a.slots, left)).at[(tap - 1u) * a.channels + channel] = x;
        if (tap > 0u && kept != GPU_NOWHERE)
            Floats(item_of(a.slots, kept)).at[(tap - 1u) * a.channels + channel] = x;
    }
    Floats(a.result).at[down * a.channels + channel] = a.activation.kind == GPU_SILU ? sum * sigmoid(sum) : sum;
}
