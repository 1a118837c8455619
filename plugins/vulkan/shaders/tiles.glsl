/* Products with many vectors: MOST_THREADS take a tile of rows and slots, a few columns at a time. */
#include "products.glsl"

uint expert;
uint first_place; /* a slot, or a place in the order */
uint slot_count;

shared float results[TILE_SLOTS * TILE_ROWS];

/* False if the step has nothing for this workgroup. */
bool find_tile()
{
    if (!find_place())
        return false;
    find_band(TILE_ROWS);
    if (!present(a.tiles)) {
        const uint slots = row_count() * a.row_slots;
        expert = 0u;
        first_place = down * TILE_SLOTS;
        slot_count = min(slots - first_place, TILE_SLOTS);
        return first_place < slots;
    }
    if (down >= word_or(a.tiles, 0u, 0u))
        return false;
    expert = word_or(a.tiles, 4u * down + 4u, 0u);
    first_place = word_or(a.tiles, 4u * down + 5u, 0u);
    slot_count = word_or(a.tiles, 4u * down + 6u, 0u);
    return true;
}

/* Past the tile's count it is the last one again. */
uint tile_slot(uint index)
{
    const uint place = first_place + min(index, slot_count - 1u);
    return word_or(a.order, place, place);
}

/* From `results`, where a gate meets its partner and threads find neighbouring rows. */
void finish_tile()
{
    barrier();
    const uint row = THREAD % band_rows;
    for (uint index = THREAD / band_rows; index < slot_count; index += MOST_THREADS / band_rows)
        finish(expert, tile_slot(index), row, results[index * TILE_ROWS + row],
               results[index * TILE_ROWS + (row + band_rows) % TILE_ROWS]);
}
