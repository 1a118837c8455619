#include "ptx/decoder.h"

#include <stdlib.h>

enum { MAX_MENTIONS = MAX_OPERANDS + 2 };

struct mention {
    uint32_t *operand;
    struct virtual_register *named;
    bool is_result;
};

static unsigned list_mentions(const struct decoder *decoder, struct instruction *in, struct mention *mentions)
{
    unsigned count = 0;
    for (unsigned i = 0; i < in->operand_count + 2U; i++) {
        uint32_t *operand = i == 0 ? &in->guard : i == 1 ? &in->second_result : &in->operands[i - 2];
        if (*operand >= FIXED_SLOTS && !(*operand & CONSTANT_BIT))
            mentions[count++] = (struct mention){operand, &decoder->registers[*operand - FIXED_SLOTS],
                                                 i > 0 && i < in->result_count + 2U};
    }
    return count;
}

static void find_temporaries(const struct decoder *decoder)
{
    const struct kernel *kernel = decoder->kernel;
    bool *is_target = obtain(kernel->length + 1);
    for (uint32_t i = 0; i < decoder->definitions.count; i++)
        if (!decoder->definitions.items[i].count)
            is_target[decoder->definitions.items[i].position] = true;

    uint32_t basic_block = 0;
    for (uint32_t at = 0; at < kernel->length; at++) {
        struct instruction *in = &kernel->code[at];
        basic_block += is_target[at]; /* a branch out of the middle does no harm */
        struct mention mentions[MAX_MENTIONS];
        for (unsigned i = list_mentions(decoder, in, mentions); i--;) { /* sources first */
            struct virtual_register *named = mentions[i].named;
            if (!named->seen) {
                named->seen = true;
                named->basic_block = basic_block;
                named->temporary = mentions[i].is_result && in->guard == SLOT_SINK;
            }
            named->temporary &= named->basic_block == basic_block;
            named->last_use = at;
        }
    }
    free(is_target);
}

void assign_slots(struct decoder *decoder)
{
    find_temporaries(decoder);
    struct kernel *kernel = decoder->kernel;
    uint32_t *vacant[2]; /* narrow and wide */
    uint32_t vacancies[2] = {0, 0};
    for (unsigned wide = 0; wide < 2; wide++)
        vacant[wide] = obtain(decoder->register_count * sizeof(uint32_t));

    kernel->slot_count = FIXED_SLOTS;
    for (uint32_t at = 0; at < kernel->length; at++) {
        struct instruction *in = &kernel->code[at];
        struct mention mentions[MAX_MENTIONS];
        const unsigned count = list_mentions(decoder, in, mentions);
        for (unsigned i = 0; i < count; i++) {
            struct virtual_register *named = mentions[i].named;
            if (!named->slot && named->temporary && vacancies[named->wide]) {
                named->slot = vacant[named->wide][--vacancies[named->wide]];
            } else if (!named->slot) {
                named->slot = kernel->slot_count;
                kernel->slot_count += named->wide ? 2 : 1;
            }
            in->wide_result |= mentions[i].is_result && named->wide;
            *mentions[i].operand = named->slot;
        }
        for (unsigned i = 0; i < count; i++) {
            struct virtual_register *named = mentions[i].named;
            if (named->temporary && named->last_use == at) {
                vacant[named->wide][vacancies[named->wide]++] = named->slot;
                named->temporary = false;
            }
        }
    }
    free(vacant[0]);
    free(vacant[1]);
}
