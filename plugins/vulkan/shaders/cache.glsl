/* The paged cache, of FORMAT. */
#include "step.glsl"

struct CacheRows {
    gpu_address key;
    gpu_address value;
};

CacheRows find_token(uint sequence, uint token, uint head)
{
    const uint table = step_word(a.step.page_tables + sequence);
    const gpu_address page = item_of(a.cache.pages, step_word(table + token / a.cache.page_tokens));
    const uint row = head * a.cache.page_tokens + token % a.cache.page_tokens;
    const uint all_keys = a.cache.heads * a.cache.page_tokens * a.cache.key_bytes;
    return CacheRows(moved(page, row * a.cache.key_bytes), moved(page, all_keys + row * a.cache.value_bytes));
}

/* Two to a word. */
Words cached_steps(gpu_address row, uint size)
{
    return Words(moved(row, divide_up(size, GPU_GROUP) * GPU_LOW_BYTES(FORMAT)));
}

Octet read_cached(gpu_address row, uint index, uint size)
{
    if (!GPU_IS_QUANTISED(FORMAT))
        return load_whole_octet(FORMAT, row, index);
    const float step = unpackHalf2x16(cached_steps(row, size).at[index / 8u] >> index / 4u % 2u * 16u).x;
    if (FORMAT == GPU_Q8_0) {
        const uvec2 levels = Pairs(row).at[index];
        return Octet(step * signed_bytes(levels.x), step * signed_bytes(levels.y));
    }
    const uint levels = Words(row).at[index];
    return Octet(step * (signed_bytes(levels & 15u * EACH_BYTE) - 8.0), step * (signed_bytes(levels >> 4 & 15u * EACH_BYTE) - 8.0));
}
