/* Renaming by table. */
#ifndef TENON_SDK_ARCH_NAMES_H
#define TENON_SDK_ARCH_NAMES_H

#include <stddef.h>

#include <tenon/plugin/source.h>

#include "sdk/fault.h"

typedef struct tenon_rename {
    const char *from;
    const char *to;
} tenon_rename;

/* Copies each key that is present, in order, so a later rule overrides an earlier one. */
void tenon_copy_keys(tenon_source *source, const tenon_rename *rules, size_t rule_count);

/* Renames each tensor by the first rule that matches its whole name. `#` stands for a number and a final `*` for
 * any rest, and they reappear in order in the new name. With `to` NULL the tensor is dropped. */
void tenon_rename_tensors(tenon_source *source, const tenon_rename *rules, size_t rule_count);

typedef struct tenon_name {
    char text[256];
} tenon_name;

/* Cut to fit. Its text lasts until the end of the statement, unless it is kept. */
tenon_name tenon_print_name(const char *format, ...) TENON_PRINTF(1, 2);

/* "blk.3.attn_q.weight" */
tenon_name tenon_block_name(uint32_t block, const char *rest);

/* NULL if the source lacks it. */
const tenon_tensor *tenon_find_tensor(tenon_source *source, const char *name);
const tenon_tensor *tenon_find_block_tensor(tenon_source *source, uint32_t block, const char *rest);

#endif
