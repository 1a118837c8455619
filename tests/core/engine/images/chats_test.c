/* Images in requests: the answer, the prefix cache, drafts, and what is refused. */
#include <math.h>
#include <string.h>

#include "core/engine/images/rig.h"
#include "host/replies.h"
#include "support/paths.h"

#define SETTINGS "\"temperature\": 0, \"logprobs\": true, \"ignore_eos\": true, \"max_tokens\": 24"

struct chat {
    const char *request;
    tenon_model *model;
    tenon_context *context;
    tenon_image *images[2];
};

static struct chat open_chat(const char *name, tenon_model_options model, tenon_context_options context)
{
    const char *members = strchr(read_whole_file(case_file(name, "image-chat.json"), NULL), '{') + 1;
    struct chat chat = {.request = format_text("{" SETTINGS ", %s", members),
                        .model = open_seeing_model(name, WITH_MMPROJ, model)};
    context.kv_type = "f32";
    context.length = 512;
    chat.context = open_context(chat.model, context);
    draw_chat_pictures(chat.model, chat.images);
    return chat;
}

static void close_chat(struct chat *chat)
{
    tenon_image_free(chat->images[0]);
    tenon_image_free(chat->images[1]);
    tenon_context_free(chat->context);
    tenon_model_free(chat->model);
}

static tenon_status try_start(const struct chat *chat, uint32_t image_count, tenon_reply **reply, tenon_error **error)
{
    return tenon_reply_start_with_images(chat->context, chat->request, strlen(chat->request), chat->images, image_count,
                                         reply, error);
}

static tenon_reply *start_chat(const struct chat *chat)
{
    tenon_reply *reply = NULL;
    ASSERT_OK(try_start(chat, 2, &reply, &error));
    return reply;
}

static struct outcome answer_afresh(const char *name, tenon_model_options model)
{
    struct chat chat = open_chat(name, model, (tenon_context_options){0});
    const struct outcome outcome = finish(start_chat(&chat));
    close_chat(&chat);
    return outcome;
}

static struct score expected_first_score(const char *name)
{
    size_t bytes = 0;
    const float *logits = (const float *)read_whole_file(case_file(name, "image-logits.f32"), &bytes);
    const size_t width = bytes / sizeof(float) / LOGIT_ROWS;
    const float *last = logits + (LOGIT_ROWS - 1) * width;
    size_t best = 0;
    double total = 0;
    for (size_t id = 0; id < width; id++) {
        best = last[id] > last[best] ? id : best;
        total += expf(last[id]);
    }
    return (struct score){(int32_t)best, (float)(last[best] - log(total))};
}

Test(image_chats, start_as_transformers_does)
{
    for (size_t c = 0; c < VISION_CASE_COUNT; c++) {
        const struct outcome outcome = answer_afresh(vision_cases[c], (tenon_model_options){0});
        const struct score expected = expected_first_score(vision_cases[c]);
        cr_assert_eq(outcome.scores[0].token, expected.token, "%s", vision_cases[c]);
        cr_assert_float_eq(outcome.scores[0].logprob, expected.logprob, 5e-4, "%s", vision_cases[c]);
    }
}

Test(image_chats, reuse_an_image_that_was_seen_before)
{
    for (size_t c = 0; c < VISION_CASE_COUNT; c++) {
        struct chat chat = open_chat(vision_cases[c], (tenon_model_options){0}, (tenon_context_options){0});
        const struct outcome first = finish(start_chat(&chat));
        tenon_image_free(chat.images[0]);
        tenon_image_free(chat.images[1]);
        draw_chat_pictures(chat.model, chat.images);
        const struct outcome second = finish(start_chat(&chat));
        assert_starts_alike(&second, &first);
        cr_assert_lt(second.done.prompt_tokens - second.done.cached_tokens, 20, "%s", vision_cases[c]);
        close_chat(&chat);
    }
}

Test(image_chats, never_reuse_an_image_that_differs_in_one_byte)
{
    for (size_t c = 0; c < VISION_CASE_COUNT; c++) {
        struct outcome outcomes[2];
        for (size_t has_seen_other = 0; has_seen_other < 2; has_seen_other++) {
            struct chat chat = open_chat(vision_cases[c], (tenon_model_options){0}, (tenon_context_options){0});
            if (has_seen_other)
                finish(start_chat(&chat));
            tenon_image_free(chat.images[1]);
            chat.images[1] = draw_picture(chat.model, 17, 29, 100);
            outcomes[has_seen_other] = finish(start_chat(&chat));
            const tenon_event *done = &outcomes[has_seen_other].done;
            cr_assert_gt(done->prompt_tokens - done->cached_tokens, tenon_image_tokens(chat.images[1]));
            close_chat(&chat);
        }
        assert_starts_alike(&outcomes[1], &outcomes[0]);
    }
}

Test(image_chats, are_the_same_side_by_side)
{
    for (size_t c = 0; c < VISION_CASE_COUNT; c++) {
        const struct outcome expected = answer_afresh(vision_cases[c], (tenon_model_options){0});
        struct chat chat =
            open_chat(vision_cases[c], (tenon_model_options){0}, (tenon_context_options){.sequences = 3});
        tenon_reply *text = start(chat.context, "{\"prompt\": \"the fit\", " SETTINGS "}");
        tenon_reply *replies[] = {start_chat(&chat), start_chat(&chat)};
        close_chat(&chat);
        for (size_t r = 0; r < 2; r++) {
            const struct outcome outcome = finish(replies[r]);
            cr_assert_eq(outcome.score_count, expected.score_count);
            assert_starts_alike(&outcome, &expected);
        }
        finish(text);
    }
}

Test(image_chats, are_the_same_with_a_draft)
{
    for (size_t c = 0; c < VISION_CASE_COUNT; c++) {
        const char *name = vision_cases[c];
        const struct outcome expected = answer_afresh(name, (tenon_model_options){0});
        const tenon_model_options drafts[] = {{.draft_kind = TENON_DRAFT_LOOKUP, .draft_tokens = 3},
                                              {.draft = case_file(name, "model.gguf"), .draft_tokens = 3}};
        for (size_t d = 0; d < 2; d++) {
            const struct outcome outcome = answer_afresh(name, drafts[d]);
            cr_assert_eq(outcome.score_count, expected.score_count);
            assert_starts_alike(&outcome, &expected);
        }
    }
}

Test(image_refusals, counts_that_disagree)
{
    struct chat chat = open_chat("qwen35-vision", (tenon_model_options){0}, (tenon_context_options){0});
    tenon_reply *reply = NULL;
    ASSERT_FAILS(try_start(&chat, 1, &reply, &error), TENON_ERR_INVALID, "2 parts of type \"image\", but 1");
    close_chat(&chat);
}

Test(image_refusals, an_image_of_another_model)
{
    struct chat chat = open_chat("qwen35-vision", (tenon_model_options){0}, (tenon_context_options){0});
    struct chat other = open_chat("gemma4-vision", (tenon_model_options){0}, (tenon_context_options){0});
    ASSERT_FAILS(tenon_evaluate_image(chat.context, 0, other.images[0], &error), TENON_ERR_INVALID,
                 "for another model");
    close_chat(&other);
    close_chat(&chat);
}

Test(image_refusals, pictures_of_no_size_or_too_much)
{
    tenon_model *model = open_seeing_model("gemma4-vision", WITH_MMPROJ, (tenon_model_options){0});
    const uint8_t rgb[3] = {0};
    tenon_image *image = NULL;
    ASSERT_FAILS(tenon_image_create(model, rgb, 0, 1, 0, &image, &error), TENON_ERR_INVALID, "0 x 1 pixels");
    ASSERT_FAILS(tenon_image_create(model, rgb, 32769, 1, 0, &image, &error), TENON_ERR_LIMIT, "32769");
    tenon_model_free(model);
}

Test(image_refusals, a_model_without_a_projector)
{
    tenon_model *model = open_model(case_file("gemma4-vision", "model.gguf"));
    tenon_image *image = NULL;
    ASSERT_FAILS(tenon_image_create(model, (const uint8_t[3]){0}, 1, 1, 0, &image, &error), TENON_ERR_UNSUPPORTED,
                 "without a projector");
    tenon_model_free(model);
}

Test(image_refusals, the_projector_of_another_family)
{
    const tenon_model_options options = {.projector = case_file("qwen35-vision", "mmproj.gguf")};
    tenon_model *model = NULL;
    ASSERT_FAILS(try_cpu_model(case_file("gemma4-vision", "model.gguf"), options, &model, &error),
                 TENON_ERR_UNSUPPORTED, "qwen3vl_merger");
}
