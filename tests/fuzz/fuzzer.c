/* What libFuzzer calls. It leaves alone an argument with two dashes, so `--NAME` chooses the target. */
#include <string.h>

#include "fuzz/harness.h"
#include "fuzz/mutators.h"
#include "support/random.h"

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t length, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t length, size_t room);

static const struct target *target;

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    require(*count > 1 && strncmp((*words)[1], "--", 2) == 0, "the first argument is --TARGET");
    target = start_target((*words)[1] + 2);

    /* This opens every plugin, so that their coverage counts from the start. */
    tenon_text *report = NULL;
    tenon_runtime_plugins(shared_runtime(), &report, NULL);
    tenon_text_free(report);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    target->run((struct input){(const char *)data, length});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t length, size_t room, unsigned seed)
{
    uint64_t state = seed;
    size_t changed = 0;
    if (target->form == FORM_BINARY && random_below(&state, 2))
        changed = mutate_field((char *)data, length, &state);
    else if (target->form == FORM_JSON && random_below(&state, 3))
        changed = mutate_json((char *)data, length, room, &state);
    return changed > 0 ? changed : LLVMFuzzerMutate(data, length, room);
}
