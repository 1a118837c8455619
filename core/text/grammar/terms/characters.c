#include "text/grammar/terms/characters.h"

#define BITS_PER_BYTE 6

static uint32_t open_bits(uint32_t missing)
{
    return (1U << (BITS_PER_BYTE * missing)) - 1;
}

struct range character_range(struct character character)
{
    const uint32_t high = character.code | open_bits(character.missing);
    if (is_surrogate(high))
        return (struct range){character.code, FIRST_SURROGATE - 1};
    return (struct range){character.code, high < LAST_CHARACTER ? high : LAST_CHARACTER};
}

static bool start_character(struct character *character, unsigned char lead)
{
    static const uint32_t least_codes[] = {0, 0x80, 0x800, 0x10000};
    if (lead < 0x80) {
        character->code = lead;
        return true;
    }
    if (lead < 0xC2 || lead > 0xF4)
        return false;
    const uint32_t missing = 1U + (lead >= 0xE0) + (lead >= 0xF0);
    const uint32_t code = (lead & (0x3FU >> missing)) << (BITS_PER_BYTE * missing);
    *character = (struct character){code > least_codes[missing] ? code : least_codes[missing], missing};
    return true;
}

bool character_feed(struct character *character, unsigned char byte)
{
    if (character->missing == 0)
        return start_character(character, byte);
    if ((byte & 0xC0) != 0x80)
        return false;
    const struct range range = character_range(*character);
    const uint32_t known = character->code & ~open_bits(character->missing);
    character->missing--;
    character->code = known | (byte & 0x3FU) << (BITS_PER_BYTE * character->missing);
    return character->code >= range.low && character->code <= range.high;
}

bool character_read(const char *text, size_t length, size_t *at, struct character *character)
{
    do {
        if (!character_feed(character, (unsigned char)text[(*at)++]))
            return false;
    } while (character->missing > 0 && *at < length);
    return true;
}

bool character_read_hex(const char *text, size_t length, size_t *at, size_t count, uint32_t *code)
{
    *code = 0;
    for (size_t i = 0; i < count; i++, (*at)++) {
        if (*at == length)
            return false;
        const uint32_t digit = (uint32_t)text[*at] - '0';
        const uint32_t letter = ((uint32_t)text[*at] | 0x20U) - 'a';
        if (digit > 9 && letter > 5)
            return false;
        *code = *code * 16 + (digit <= 9 ? digit : letter + 10);
    }
    return true;
}
