#include "text/chat/lazy_index.h"

#include <pthread.h>

#include "sdk/os/memory.h"

struct lazy_index {
    pthread_mutex_t lock;
    struct token_index *index;
};

struct lazy_index *lazy_index_create(void)
{
    struct lazy_index *lazy = tenon_allocate(1, sizeof *lazy);
    if (lazy)
        pthread_mutex_init(&lazy->lock, NULL);
    return lazy;
}

void lazy_index_free(struct lazy_index *lazy)
{
    if (!lazy)
        return;
    token_index_free(lazy->index);
    pthread_mutex_destroy(&lazy->lock);
    tenon_free(lazy);
}

tenon_status lazy_index_get(struct lazy_index *lazy, const struct tokenizer *tokenizer, uint32_t logit_count,
                            const struct token_index **index, tenon_fault *fault)
{
    pthread_mutex_lock(&lazy->lock);
    struct token_index *made = lazy->index;
    const tenon_status status = made ? TENON_OK : token_index_create(tokenizer, logit_count, &made, fault);
    if (status == TENON_OK)
        lazy->index = made;
    *index = lazy->index;
    pthread_mutex_unlock(&lazy->lock);
    return status;
}
