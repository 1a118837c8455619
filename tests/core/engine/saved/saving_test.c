/* Saved sequences: where they can be restored, and what is refused. */
#include <stdlib.h>
#include <string.h>

#include "host/models.h"
#include "host/references.h"
#include "host/remotes.h"
#include "host/replies.h"
#include "sdk/checksum.h"
#include "support/paths.h"
#include "support/scratch.h"

#define PREFIX 40

struct saved {
    char *data;
    uint64_t bytes;
};

static struct saved save(tenon_context *context, uint32_t sequence)
{
    struct saved saved = {0};
    ASSERT_FAILS(tenon_sequence_save(context, sequence, NULL, 0, &saved.bytes, &error), TENON_ERR_TOO_SMALL, "room");
    saved.data = malloc(saved.bytes);
    ASSERT_OK(tenon_sequence_save(context, sequence, saved.data, saved.bytes, &saved.bytes, &error));
    return saved;
}

/* The first ids of the model's reference, with a checkpoint half way. */
static struct saved save_prefix(const char *family, const char *kv_type)
{
    const struct reference reference = read_reference(model_file(family));
    tenon_context *context =
        open_family(family, (tenon_context_options){.length = 4096, .step_tokens = 8, .kv_type = kv_type});
    feed_reference(context, 0, &reference, 0, PREFIX / 2, 8);
    ASSERT_OK(tenon_sequence_checkpoint(context, 0, &error));
    feed_reference(context, 0, &reference, PREFIX / 2, PREFIX, 8);
    const struct saved saved = save(context, 0);
    tenon_context_free(context);
    return saved;
}

static void assert_goes_on(const char *family, const char *kv_type, const char *data, uint64_t bytes, double bound)
{
    const struct reference reference = read_reference(model_file(family));
    tenon_context *context =
        open_family(family, (tenon_context_options){.length = reference.count, .sequences = 2, .kv_type = kv_type});
    ASSERT_OK(tenon_sequence_restore(context, 1, data, bytes, &error));
    cr_assert_eq(tenon_sequence_length(context, 1), PREFIX);
    cr_assert_leq(feed_reference(context, 1, &reference, PREFIX, reference.count, 16), bound);

    uint32_t kept = 0;
    ASSERT_OK(tenon_sequence_truncate(context, 1, PREFIX / 2 + 1, &kept, &error));
    cr_assert_geq(kept, PREFIX / 2);
    cr_assert_leq(feed_reference(context, 1, &reference, kept, reference.count, 16), bound);
    tenon_context_free(context);
}

Test(saving, a_restored_sequence_goes_on_in_a_context_of_another_size)
{
    for (int f = 0; f < FAMILY_COUNT; f++) {
        const struct saved saved = save_prefix(families[f], "f32");
        assert_goes_on(families[f], "f32", saved.data, saved.bytes, 1e-4);
        free(saved.data);
    }
}

Test(saving, every_type_of_cache_comes_back_bit_for_bit)
{
    static const char *const types[] = {"f32", "f16", "q8_0", "q4_0"};
    for (size_t t = 0; t < TENON_COUNT(types); t++) {
        const struct saved saved = save_prefix("gemma4-e", types[t]);
        tenon_context *context = open_family("gemma4-e", (tenon_context_options){.length = 64, .kv_type = types[t]});
        ASSERT_OK(tenon_sequence_restore(context, 0, saved.data, saved.bytes, &error));
        const struct saved again = save(context, 0);
        cr_assert_eq(again.bytes, saved.bytes);
        cr_assert_arr_eq(again.data, saved.data, saved.bytes);
        free(again.data);
        free(saved.data);
        tenon_context_free(context);
    }
}

/* These are save_prefix() in f16, from the release that introduced the version. They must never be made again. */
Test(saving, format_1_still_opens)
{
    static const char *const kept[] = {"qwen35", "gptoss"};
    for (size_t k = 0; k < TENON_COUNT(kept); k++) {
        const char *path = source_file(format_text("tests/core/engine/saved/%s.1.sequence", kept[k]));
        size_t bytes = 0;
        const char *data = read_whole_file(path, &bytes);
        assert_goes_on(kept[k], "f16", data, bytes, 5e-3);
    }
}

Test(saving, a_reply_continues_from_a_restored_sequence)
{
    const char *request = greedy_request(read_reference(model_file("qwen35")).ids, PREFIX, 10);
    tenon_context *context = open_family("qwen35", (tenon_context_options){.length = 128, .sequences = 2});
    const struct outcome first = ask(context, request);
    const struct saved saved = save(context, first.done.sequence);
    tenon_context_free(context);

    context = open_family("qwen35", (tenon_context_options){.length = 128});
    ASSERT_OK(tenon_sequence_restore(context, 0, saved.data, saved.bytes, &error));
    const struct outcome second = ask(context, request);
    cr_assert_eq(second.done.cached_tokens, PREFIX - 1);
    cr_assert_eq(second.score_count, 10);
    assert_starts_alike(&second, &first);
    free(saved.data);
    tenon_context_free(context);
}

Test(saving, sequences_move_between_a_device_and_the_host)
{
    connect_remote("", PLENTY);
    const struct reference reference = read_reference(model_file("qwen35"));
    tenon_context *remote = open_remote_family("qwen35", (tenon_context_options){.length = 128, .sequences = 2});
    tenon_context *local = open_family("qwen35", (tenon_context_options){.length = 128});
    static char saved[1 << 20];
    uint64_t bytes = 0;
    feed_reference(local, 0, &reference, 0, 10, 10);
    ASSERT_OK(tenon_sequence_save(local, 0, saved, sizeof saved, &bytes, &error));
    ASSERT_OK(tenon_sequence_restore(remote, 0, saved, bytes, &error));
    ASSERT_OK(tenon_sequence_copy(remote, 1, 0, &error));
    cr_assert_leq(feed_reference(remote, 1, &reference, 10, 20, 10), 1e-4);
    ASSERT_OK(tenon_sequence_save(remote, 1, saved, sizeof saved, &bytes, &error));
    ASSERT_OK(tenon_sequence_restore(local, 0, saved, bytes, &error));
    cr_assert_leq(feed_reference(local, 0, &reference, 20, 30, 10), 1e-4);
    tenon_context_free(remote);
    tenon_context_free(local);
}

static void refuses(tenon_context *context, struct saved saved, tenon_status code, const char *words)
{
    ASSERT_FAILS(tenon_sequence_restore(context, 0, saved.data, saved.bytes, &error), code, words);
}

Test(saving, another_model_or_context_is_refused)
{
    const struct saved saved = save_prefix("llama", "f32");
    size_t length = 0;
    char *file = read_whole_file(model_file("llama/model.gguf"), &length);
    file[length - 1024] ^= 1; /* the lowest bit of one weight */
    tenon_model *tuned = open_model(write_scratch_file("tuned.gguf", file, length));

    tenon_context *contexts[] = {open_context(tuned, (tenon_context_options){.length = 64, .kv_type = "f32"}),
                                 open_family("llama", (tenon_context_options){.length = 64, .kv_type = "f16"}),
                                 open_family("llama", (tenon_context_options){.length = PREFIX - 1})};
    refuses(contexts[0], saved, TENON_ERR_INVALID, "another model");
    refuses(contexts[1], saved, TENON_ERR_INVALID, "in F32, but the context's is in F16");
    refuses(contexts[2], saved, TENON_ERR_LIMIT, "40 tokens, but the context holds 39");
    for (int c = 0; c < 3; c++)
        tenon_context_free(contexts[c]);
    tenon_model_free(tuned);
    free(saved.data);
}

static void seal(struct saved saved)
{
    const uint64_t checksum = tenon_checksum(saved.data, saved.bytes - sizeof checksum, 0);
    memcpy(saved.data + saved.bytes - sizeof checksum, &checksum, sizeof checksum);
}

Test(saving, damage_is_refused_and_the_sequence_stays)
{
    const struct reference reference = read_reference(model_file("qwen35"));
    const struct saved saved = save_prefix("qwen35", "f32");
    tenon_context *context = open_family("qwen35", (tenon_context_options){.length = 64});
    feed_reference(context, 0, &reference, 0, 5, 5);

    for (uint64_t at = 0; at < saved.bytes; at += 1 + at / 8) {
        cr_assert_neq(tenon_sequence_restore(context, 0, saved.data, at, NULL), TENON_OK);
        saved.data[at] ^= 0x10;
        cr_assert_neq(tenon_sequence_restore(context, 0, saved.data, saved.bytes, NULL), TENON_OK);
        saved.data[at] ^= 0x10;
    }

    /* With a matching checksum: the header and the first stretch are checked all the same. */
    for (uint64_t at = 0; at < 56; at++) {
        saved.data[at] ^= 0x10;
        seal(saved);
        cr_assert_neq(tenon_sequence_restore(context, 0, saved.data, saved.bytes, NULL), TENON_OK, "byte %d", (int)at);
        saved.data[at] ^= 0x10;
    }
    refuses(context, saved, TENON_ERR_DAMAGED, "checksum");
    saved.data[8] = 2;
    refuses(context, saved, TENON_ERR_UNSUPPORTED, "version 2");
    cr_assert_leq(feed_reference(context, 0, &reference, 5, 64, 16), 1e-4);
    free(saved.data);
    tenon_context_free(context);
}
