#include "model/value.h"

#include "sdk/checked.h"
#include "sdk/datum.h"
#include "sdk/types/blocks.h"

uint64_t encoding_bytes(enum encoding encoding)
{
    switch (encoding) {
    case ENCODING_U8:
    case ENCODING_I8:
    case ENCODING_BOOL:
        return 1;
    case ENCODING_U16:
    case ENCODING_I16:
        return 2;
    case ENCODING_U32:
    case ENCODING_I32:
    case ENCODING_F32:
        return 4;
    case ENCODING_ARRAY:
        return 12;
    default:
        return 8;
    }
}

static tenon_datum read_number(enum encoding encoding, const uint8_t *bytes)
{
    tenon_datum datum = {.kind = TENON_DATUM_REAL};
    switch (encoding) {
    case ENCODING_BOOL:
        return (tenon_datum){.kind = TENON_DATUM_BOOL, .integer = bytes[0] != 0};
    case ENCODING_U8:
        return tenon_integer_datum(bytes[0]);
    case ENCODING_I8:
        return tenon_integer_datum((int8_t)bytes[0]);
    case ENCODING_U16:
        return tenon_integer_datum(tenon_u16_at(bytes));
    case ENCODING_I16:
        return tenon_integer_datum((int16_t)tenon_u16_at(bytes));
    case ENCODING_U32:
        return tenon_integer_datum(tenon_u32_at(bytes));
    case ENCODING_I32:
        return tenon_integer_datum((int32_t)tenon_u32_at(bytes));
    case ENCODING_I64:
        return tenon_integer_datum((int64_t)tenon_u64_at(bytes));
    case ENCODING_U64:
        datum = tenon_integer_datum((int64_t)tenon_min(tenon_u64_at(bytes), INT64_MAX));
        datum.real = (double)tenon_u64_at(bytes);
        return datum;
    case ENCODING_F32:
        datum.real = tenon_float_from_bits(tenon_u32_at(bytes));
        return datum;
    default:
        memcpy(&datum.real, bytes, sizeof datum.real);
        return datum;
    }
}

bool value_element(const struct value *value, uint64_t index, tenon_datum *datum)
{
    if (!value || index >= value->count)
        return false;
    if (value->encoding == ENCODING_DATUM) {
        *datum = ((const tenon_datum *)value->elements)[index];
    } else if (value->encoding == ENCODING_STRING) {
        /* The length comes from the offsets that were checked, in case the file has changed since. */
        const uint32_t start = value->string_starts[index] + STRING_PREFIX_BYTES;
        *datum = tenon_text_datum((const char *)value->elements + start, value->string_starts[index + 1] - start);
    } else {
        const uint8_t *numbers = value->elements;
        *datum = read_number(value->encoding, numbers + index * encoding_bytes(value->encoding));
    }
    return true;
}

/* Keeps only the members that the kind gives a meaning, and fills in those that follow from them. */
static tenon_datum copy_number(const tenon_datum *number)
{
    if (number->kind == TENON_DATUM_INTEGER)
        return tenon_integer_datum(number->integer);
    if (number->kind == TENON_DATUM_BOOL)
        return (tenon_datum){.kind = TENON_DATUM_BOOL, .integer = number->integer != 0};
    return (tenon_datum){.kind = TENON_DATUM_REAL, .real = number->real};
}

struct value *value_copy(tenon_arena *arena, const tenon_datum *elements, uint64_t count)
{
    uint64_t text_bytes = 0;
    for (uint64_t index = 0; index < count && elements[index].kind == TENON_DATUM_TEXT; index++)
        text_bytes = tenon_sum(text_bytes, elements[index].text_len);

    struct value *value = tenon_arena_allocate(arena, 1, sizeof *value);
    tenon_datum *copies = tenon_arena_allocate(arena, count, sizeof *copies);
    char *text = tenon_arena_allocate(arena, text_bytes, 1);
    if (!value || !copies || !text)
        return NULL;

    for (uint64_t index = 0; index < count; index++) {
        const tenon_datum *element = &elements[index];
        if (element->kind != TENON_DATUM_TEXT) {
            copies[index] = copy_number(element);
            continue;
        }
        copies[index] = tenon_text_datum(text, element->text_len);
        if (element->text_len > 0)
            memcpy(text, element->text, element->text_len);
        text += element->text_len;
    }
    *value = (struct value){.encoding = ENCODING_DATUM, .is_array = count != 1, .count = count, .elements = copies};
    return value;
}

bool value_index_strings(tenon_arena *arena, struct value *value)
{
    if (value->encoding != ENCODING_STRING)
        return true;
    uint32_t *starts = tenon_arena_allocate(arena, value->count + 1, sizeof *starts);
    for (uint64_t index = 0; starts && index < value->count; index++) {
        const uint64_t length = tenon_u64_at((const uint8_t *)value->elements + starts[index]);
        starts[index + 1] = (uint32_t)(starts[index] + STRING_PREFIX_BYTES + length);
    }
    value->string_starts = starts;
    return starts != NULL;
}
