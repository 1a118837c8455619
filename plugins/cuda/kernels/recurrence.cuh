/* The causal convolution and the delta rule. */
#pragma once

#include "kernels/rows.cuh"

/* NULL for a slot that reads as zeros, and for one that is not wanted. */
INLINE float *slot_at(const gpu_step &step, const gpu_array &slots, uint32_t offset)
{
    const uint32_t slot = word_of(step, offset);
    return slot == GPU_NOWHERE ? nullptr : at<float>(item_of(slots, slot));
}

/* No row waits for another: what came before it is in earlier rows of x, or else in the slot. */
KERNEL(PLAIN_THREADS) convolve(ARGUMENTS(gpu_conv) a)
{
    const uint32_t row = blockIdx.x;
    const uint32_t channel = thread_across();
    if (row >= begin(a.head) || channel >= a.channels)
        return;
    const uint32_t sequence = word_of(a.step, a.step.sequences + row);
    const uint32_t earlier_rows = row - word_of(a.step, a.step.starts + sequence);
    const bool is_last = row + 1 == word_of(a.step, a.step.starts + sequence + 1);
    const float *past = slot_at(a.step, a.slots, a.step.read_slots + sequence);
    float *left = is_last ? slot_at(a.step, a.slots, a.step.write_slots + sequence) : nullptr;
    float *kept = slot_at(a.step, a.slots, a.step.row_slots + row);

    float sum = 0;
    for (uint32_t tap = 0; tap < a.taps; tap++) {
        const uint32_t age = a.taps - 1 - tap;
        float x = 0;
        if (age <= earlier_rows)
            x = at<const float>(a.x)[uint64_t(row - age) * a.channels + channel];
        else if (past)
            x = past[(earlier_rows + tap) * a.channels + channel];
        sum = fmaf(at<const float>(a.weight)[channel * a.taps + tap], x, sum);
        if (tap > 0 && left)
            left[(tap - 1) * a.channels + channel] = x;
        if (tap > 0 && kept)
            kept[(tap - 1) * a.channels + channel] = x;
    }
    at<float>(a.result)[uint64_t(row) * a.channels + channel] =
        a.activation.kind == GPU_SILU ? sum * sigmoid(sum) : sum;
}

/* The columns of a head's matrix don't meet, so a block keeps a strip of them in its registers through all the rows.
 * Four lanes share a column, and take the quads of its elements in turn. */
constexpr uint32_t COLUMN_LANES = DELTA_THREADS / DELTA_COLUMNS;
constexpr uint32_t WARP_COLUMNS = WARP / COLUMN_LANES;
constexpr uint32_t DELTA_ROWS = 16;

template <uint32_t KEY_SIZE> struct DeltaStage {
    alignas(16) float queries[DELTA_ROWS][KEY_SIZE];
    alignas(16) float keys[DELTA_ROWS][KEY_SIZE];
    float values[DELTA_ROWS][DELTA_COLUMNS];
    float decays[DELTA_ROWS];
    float betas[DELTA_ROWS];
};

template <uint32_t KEY_SIZE> INLINE void bring_unit_vector(const gpu_delta &a, const float *x, float scale, float *to)
{
    float own[KEY_SIZE / WARP];
    float squares = 0;
#pragma unroll
    for (uint32_t j = 0; j < KEY_SIZE / WARP; j++) {
        const uint32_t i = j * WARP + threadIdx.x % WARP;
        own[j] = i < a.key_size ? x[i] : 0;
        squares = fmaf(own[j], own[j], squares);
    }
    const float factor = scale / sqrtf(fold_lanes(squares, Sum()) + a.epsilon);
#pragma unroll
    for (uint32_t j = 0; j < KEY_SIZE / WARP; j++)
        to[j * WARP + threadIdx.x % WARP] = own[j] * factor;
}

/* A warp brings a row. */
template <uint32_t KEY_SIZE>
INLINE void bring_rows(const gpu_delta &a, DeltaStage<KEY_SIZE> &stage, uint32_t first, uint32_t count)
{
    const uint32_t head = blockIdx.y;
    const uint32_t lane = threadIdx.x % WARP;
    const uint32_t column = min(blockIdx.z * DELTA_COLUMNS + lane, a.value_size - 1);
#pragma unroll 1
    for (uint32_t i = threadIdx.x / WARP; i < count; i += DELTA_THREADS / WARP) {
        const uint64_t key_place = (uint64_t(first + i) * a.key_heads + head % a.key_heads) * a.key_size;
        const uint64_t place = uint64_t(first + i) * a.value_heads + head;
        bring_unit_vector<KEY_SIZE>(a, at<const float>(a.queries) + key_place, a.scale, stage.queries[i]);
        bring_unit_vector<KEY_SIZE>(a, at<const float>(a.keys) + key_place, 1, stage.keys[i]);
        stage.values[i][lane] = at<const float>(a.values)[place * a.value_size + column];
        if (lane == 0) {
            stage.decays[i] = expf(at<const float>(a.decays)[place]);
            stage.betas[i] = at<const float>(a.betas)[place];
        }
    }
}

/* Which element of the column a thread's number j is. */
INLINE uint32_t own_element(uint32_t j)
{
    return (j / 4 * COLUMN_LANES + threadIdx.x % WARP / WARP_COLUMNS) * 4 + j % 4;
}

template <uint32_t OWN> INLINE float dot_column(const float (&own)[OWN], const float *vector)
{
    float sums[4] = {};
#pragma unroll
    for (uint32_t j = 0; j < OWN; j++)
        sums[j % 4] = fmaf(own[j], vector[own_element(j)], sums[j % 4]);
    return fold_lanes<COLUMN_LANES, WARP_COLUMNS>((sums[0] + sums[1]) + (sums[2] + sums[3]), Sum());
}

template <uint32_t KEY_SIZE> INLINE void follow_delta_rule(const gpu_delta &a)
{
    constexpr uint32_t OWN = KEY_SIZE / COLUMN_LANES;
    __shared__ DeltaStage<KEY_SIZE> stage;
    begin(a.head);
    const uint32_t sequence = blockIdx.x;
    if (sequence >= word_of(a.step, a.step.sequence_count))
        return;
    const uint32_t own_column = threadIdx.x / WARP * WARP_COLUMNS + threadIdx.x % WARP_COLUMNS;
    const uint32_t column = blockIdx.z * DELTA_COLUMNS + own_column;
    const uint32_t corner = blockIdx.y * a.key_size * a.value_size + column;
    const uint32_t height = column < a.value_size ? a.key_size : 0;

    float own[OWN];
    const float *past = slot_at(a.step, a.slots, a.step.read_slots + sequence);
#pragma unroll
    for (uint32_t j = 0; j < OWN; j++)
        own[j] = past && own_element(j) < height ? past[corner + own_element(j) * a.value_size] : 0;
    const auto leave_in = [&](float *slot) {
#pragma unroll
        for (uint32_t j = 0; j < OWN; j++) {
            if (own_element(j) < height)
                slot[corner + own_element(j) * a.value_size] = own[j];
        }
    };

    const uint32_t end = word_of(a.step, a.step.starts + sequence + 1);
    for (uint32_t first = word_of(a.step, a.step.starts + sequence); first < end; first += DELTA_ROWS) {
        const uint32_t count = min(end - first, DELTA_ROWS);
        bring_rows(a, stage, first, count);
        __syncthreads();
#pragma unroll 1
        for (uint32_t i = 0; i < count; i++) {
            float *kept = slot_at(a.step, a.slots, a.step.row_slots + first + i);
            const float decay = stage.decays[i];
            const float delta = stage.betas[i] * (stage.values[i][own_column] - decay * dot_column(own, stage.keys[i]));
#pragma unroll
            for (uint32_t j = 0; j < OWN; j++)
                own[j] = fmaf(stage.keys[i][own_element(j)], delta, decay * own[j]);
            const float result = dot_column(own, stage.queries[i]);
            if (own_element(0) == 0 && height > 0)
                at<float>(a.result)[(uint64_t(first + i) * a.value_heads + blockIdx.y) * a.value_size + column] =
                    result;
            if (kept)
                leave_in(kept);
        }
        __syncthreads();
    }
    leave_in(slot_at(a.step, a.slots, a.step.write_slots + sequence));
}

KERNEL(DELTA_THREADS) delta_rule_128(ARGUMENTS(gpu_delta) a)
{
    follow_delta_rule<128>(a);
}

KERNEL(DELTA_THREADS) delta_rule_256(ARGUMENTS(gpu_delta) a)
{
    follow_delta_rule<GPU_MOST_DELTA_KEY_SIZE>(a);
}
