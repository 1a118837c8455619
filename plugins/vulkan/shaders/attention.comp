#version 460
/* Attention. A workgroup takes a run of one sequence's queries that share a head of the cache: the heads of a row, and
 * then those of the next. It goes through its split a tile at a time, with a token for each thread. */
#include "attending.glsl"

#include "cache.glsl"

layout(constant_id = CONSTANT_FIRST) const uint QUERIES = 4u;
layout(constant_id = CONSTANT_SECOND) const uint KEY_OCTETS = 16u; /* at most */

shared vec4 queries[QUERIES * KEY_OCTETS * 2u];
shared uvec2 sights[QUERIES]; /* the first token that each sees, and the end */
shared vec3 softmaxes[QUERIES]; /* the highest score, the sum of e^(score - highest), and what earlier sums are worth */
shared float weights[QUERIES * THREADS]; /* first the scores */
shared gpu_address value_rows[THREADS];
shared vec4 team_sums[2u * THREADS];

uint sequence;
uint cached_head;
uint first_row;   /* of the sequence */
uint first_query; /* among the sequence's, for this head of the cache */
uint query_count;
uint value_lanes; /* a power of two, with an octet of a value each */
Octet sums[QUERIES];

bool find_run()
{
    const uint group = a.heads / a.cache.heads;
    cached_head = across % a.cache.heads;
    first_query = down * QUERIES;
    for (sequence = 0u; sequence < step_word(a.step.sequence_count); sequence++) {
        first_row = step_word(a.step.starts + sequence);
        const uint count = (step_word(a.step.starts + sequence + 1u) - first_row) * group;
        query_count = min(count - first_query, QUERIES);
        if (first_query < count)
            return true;
        first_query -= divide_up(count, QUERIES) * QUERIES;
    }
    return false;
}

/* Past the count it is the last one again. */
uint number_of(uint q)
{
    const uint group = a.heads / a.cache.heads;
    const uint query = first_query + min(q, query_count - 1u);
    return (first_row + query / group) * a.heads + cached_head * group + query % group;
}

void bring_queries()
{
    const uint octets = divide_up(a.cache.key_size, OCTET);
    for (uint i = THREAD; i < QUERIES * octets; i += THREADS) {
        const gpu_address from = vector_of(a.queries, number_of(i / octets), a.cache.key_size);
        const Octet octet = load_octet(GPU_F32, false, from, i % octets, a.cache.key_size);
        const uint place = 2u * (i / octets * KEY_OCTETS + i % octets);
        queries[place] = octet.low * a.scale;
        queries[place + 1u] = octet.high * a.scale;
    }
    if (THREAD < QUERIES) {
        const uint row = number_of(THREAD) / a.heads;
        const uint next = step_word(a.step.indices + row) + 1u;
        const uint end = a.causal == 1u ? next : step_word(a.causal == 0u ? a.step.lengths + sequence : a.step.ends + row);
        sights[THREAD] = uvec2(a.window > 0u && next > a.window ? next - a.window : 0u, end);
        softmaxes[THREAD] = vec3(LOWEST, 0.0, 1.0);
    }
    barrier();
}

void score_token(uint token)
{
    const CacheRows rows = find_token(sequence, token, cached_head);
    value_rows[THREAD] = rows.value;
    float scores[QUERIES];
    [[unroll]] for (uint q = 0u; q < QUERIES; q++)
        scores[q] = 0.0;
    [[dont_unroll]] for (uint octet = 0u; octet * OCTET < a.cache.key_size; octet++) {
        const Octet key = read_cached(rows.key, octet, a.cache.key_size);
        [[unroll]] for (uint q = 0u; q < QUERIES; q++) {
            const uint place = 2u * (q * KEY_OCTETS + octet);
            scores[q] += dot_octets(Octet(queries[place], queries[place + 1u]), key);
        }
    }
    [[unroll]] for (uint q = 0u; q < QUERIES; q++)
        weights[q * THREADS + THREAD] = token >= sights[q].x && token < sights[q].y ? scores[q] : LOWEST;
}

/* A subgroup takes a query. */
void weigh_tile(uint count)
{
    for (uint q = gl_SubgroupID; q < QUERIES; q += gl_NumSubgroups) {
        const vec3 earlier = softmaxes[q];
        float highest = earlier.x;
        for (uint i = LANE; i < count; i += gl_SubgroupSize)
            highest = max(highest, weights[q * THREADS + i]);
        highest = subgroupMax(highest);
        float total = 0.0;
        for (uint i = LANE; i < count; i += gl_SubgroupSize) {
            const float score = weights[q * THREADS + i];
            const float weight = score == LOWEST ? 0.0 : share_of(score - highest);
            weights[q * THREADS + i] = weight;
            total += weight;
        }
        total = subgroupAdd(total);
        const float rescale = share_of(earlier.x - highest);
        if (subgroupElect())
            softmaxes[q] = vec3(highest, earlier.y * rescale + total, rescale);
    }
}

/* Teams of value_lanes take the tokens in turn. */
void add_values(uint count)
{
    const uint octet = min(THREAD % value_lanes, (a.cache.value_size - 1u) / OCTET);
    [[unroll]] for (uint q = 0u; q < QUERIES; q++)
        sums[q] = Octet(sums[q].low * softmaxes[q].z, sums[q].high * softmaxes[q].z);
    for (uint i = THREAD / value_lanes; i < count; i += THREADS / value_lanes) {
        const Octet value = read_cached(value_rows[i], octet, a.cache.value_size);
        [[unroll]] for (uint q = 0u; q < QUERIES; q++) {
            const float weight = weights[q * THREADS + i];
            sums[q] = Octet(sums[q].low + weight * value.low, sums[q].high + weight * value.high);
        }
    }
}

void deliver(uint q, uint split)
{
    const uint query = number_of(q);
    const vec3 softmax = softmaxes[q];
    /* SwiftShader crashes on a choice between references, so this one is between addresses. */
    Floats to = Floats(a.splits > 1u ? partial_of(query, split) : vector_of(a.result, query, a.cache.value_size));
    const float factor = a.splits > 1u ? 1.0 : final_factor(query, softmax.x, softmax.y);
    if (a.splits > 1u && THREAD < 2u)
        to.at[THREAD] = THREAD == 0u ? softmax.x : softmax.y;
    for (uint i = THREAD; i < a.cache.value_size; i += THREADS) {
        float sum = 0.0;
        for (uint team = 0u; team < THREADS / value_lanes; team++)
            sum += team_sums[2u * team * value_lanes + i / 4u][i % 4u];
        to.at[a.splits > 1u ? 2u + i : i] = sum * factor;
    }
}

void main()
{
    if (!find_place() || !find_run())
        return;
    bring_queries();
    value_lanes = 1u << (findMSB((a.cache.value_size - 1u) / OCTET) + 1);
    const uint split = across / a.cache.heads;
    const uvec2 seen = uvec2(sights[0].x, sights[QUERIES - 1u].y);
    const uint share = divide_up(divide_up(seen.y - seen.x, a.splits), THREADS) * THREADS;
    const uint end = min(seen.x + (split + 1u) * share, seen.y);

    [[unroll]] for (uint q = 0u; q < QUERIES; q++)
        sums[q] = Octet(vec4(0), vec4(0));
    for (uint first = seen.x + split * share; first < end; first += THREADS) {
        const uint count = min(end - first, THREADS);
        if (THREAD < count)
            score_token(first + THREAD);
        barrier();
        weigh_tile(count);
        barrier();
        add_values(count);
        barrier();
    }

    [[dont_unroll]] for (uint q = 0u; q < query_count; q++) {
        Octet own = sums[0];
        [[unroll]] for (uint other = 1u; other < QUERIES; other++)
            own = Octet(mix(own.low, sums[other].low, bvec4(other == q)), mix(own.high, sums[other].high, bvec4(other == q)));
        team_sums[2u * THREAD] = own.low;
        team_sums[2u * THREAD + 1u] = own.high;
        barrier();
        deliver(q, split);
        barrier();
    }
}
