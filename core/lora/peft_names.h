/* Bringing PEFT's pairs into the model's dialect, which may rename a matrix, reorder its rows or columns, or stack it.
 *
 * Only the architecture plugin knows how, and only for whole matrices. So it translates a stand-in for each pair.
 * Reading a row of the result then shows which row of which stand-in that is, and the row's numbers tell its columns.
 */
#ifndef TENON_CORE_LORA_PEFT_NAMES_H
#define TENON_CORE_LORA_PEFT_NAMES_H

#include "lora/reading.h"

/* Lets the plugin translate a source of the adapter's tensors. */
tenon_status peft_translate(const struct adapter_reading *reading, tenon_source *source, tenon_fault *fault);

/* Adds `pairs`, which are struct lora_pairs by the checkpoint's names for their matrices. */
tenon_status peft_add_pairs(struct adapter_reading *reading, const struct names *pairs, tenon_fault *fault);

#endif
