/* A model's token index, which the first constrained reply makes and later ones share. */
#ifndef TENON_CORE_TEXT_CHAT_LAZY_INDEX_H
#define TENON_CORE_TEXT_CHAT_LAZY_INDEX_H

#include "text/grammar/tokens/token_index.h"

struct lazy_index;

/* NULL if memory is short. */
struct lazy_index *lazy_index_create(void);

/* Accepts NULL. */
void lazy_index_free(struct lazy_index *lazy);

/* Every call must give the same tokenizer and count. After a failure, the next call tries again.
 * [any thread, concurrently] */
tenon_status lazy_index_get(struct lazy_index *lazy, const struct tokenizer *tokenizer, uint32_t logit_count,
                            const struct token_index **index, tenon_fault *fault);

#endif
