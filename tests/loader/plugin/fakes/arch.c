/* An architecture plugin that does nothing, with quirks chosen by macros. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/plugin/arch.h>

/* Lets a test see whether any of these plugins has been loaded. */
__attribute__((constructor)) static void announce(void)
{
    setenv("FAKE_PLUGIN_LOADED", "yes", 1);
#ifdef CRASH
    abort();
#endif
}

#ifndef NO_EXPORT

static void build(tenon_graph *graph)
{
    (void)graph;
}

#if defined(TAIL) /* from a later release, which added a member */
static const struct {
    tenon_arch known;
    uint64_t added;
} arch = {{.size = sizeof arch, .build = build}, TAIL};
#elif defined(SHORT)
static const tenon_arch arch = {.size = offsetof(tenon_arch, build), .build = build};
#else
static const tenon_arch arch = {.size = sizeof arch, .build = build};
#endif

#ifdef TOKENIZER
static const void *open_tokenizer(tenon_source *source)
{
    return source;
}

static tenon_status encode(const void *tokenizer, const char *text, uint64_t text_len, int32_t *ids, uint64_t capacity,
                           uint64_t *count, tenon_fault *fault)
{
    (void)tokenizer;
    (void)fault;
    for (*count = 0; *count < text_len; ++*count) {
        if (*count < capacity)
            ids[*count] = (unsigned char)text[*count];
    }
    return TENON_OK;
}

static const char *token_bytes(const void *tokenizer, int32_t id, uint64_t *length)
{
    (void)tokenizer;
    (void)id;
    *length = 1;
    return "w";
}

static const tenon_tokenizer tokenizer = {
    .size = sizeof tokenizer, .open = open_tokenizer, .encode = encode, .token_bytes = token_bytes};
#endif

const void *tenon_plugin_table(const char *name)
{
#ifdef TOKENIZER
    if (strcmp(name, TENON_TOKENIZER_TABLE) == 0)
        return &tokenizer;
#endif
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}

#endif
