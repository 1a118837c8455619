/* Keys are distinct, and greater for a higher score or, on a tie, a lower id. The score's word comes first. */
uvec2 key_of(uint score_bits, uint id)
{
    const uint bits = score_bits == 0x80000000u ? 0u : score_bits;
    return uvec2(bits >> 31 != 0u ? ~bits : bits | 0x80000000u, ~id);
}

bool is_below(uvec2 key, uvec2 other)
{
    return key.x < other.x || (key.x == other.x && key.y < other.y);
}
