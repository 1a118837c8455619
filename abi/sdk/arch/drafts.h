/* What drafts have in common (<tenon/plugin/draft.h>). */
#ifndef TENON_SDK_ARCH_DRAFTS_H
#define TENON_SDK_ARCH_DRAFTS_H

#include "sdk/arch/weights.h"

/* What tenon_load_trunk() and tenon_logits() export. */
#define TENON_EXPORT_EMBEDDING "embedding"
#define TENON_EXPORT_OUTPUT_NORM "output_norm"
#define TENON_EXPORT_OUTPUT "output"
#define TENON_EXPORT_HIDDEN "hidden"

/* Refuses a draft that was made for a model of another width than that of this token table. */
void tenon_require_model_width(tenon_graph *g, tenon_value table, uint32_t width);

/* A matrix that multiplies two vectors put end to end, as the two halves of its columns. */
typedef struct tenon_joining {
    tenon_linear first, second;
} tenon_joining;

/* While translating: cuts STEM.weight into its halves. */
void tenon_split_joining(tenon_source *source, const char *stem);

tenon_joining tenon_load_joining(const tenon_part *part, const char *stem, uint64_t outputs, uint64_t half);
tenon_value tenon_join(tenon_graph *g, const tenon_joining *joining, tenon_value first, tenon_value second);

#endif
