/* Resized pixels, image embeddings and the logits after them, against transformers'. */
#include <stdlib.h>
#include <string.h>

#include "core/engine/images/rig.h"
#include "engine/images/image.h"
#include "host/references.h"
#include "support/paths.h"

#define BOUND 1e-4

static void assert_resizes_as_recorded(const char *name)
{
    char *text = read_whole_file(case_file(name, "resized.txt"), NULL);
    cr_assert_neq(text[0], '\0');
    for (; *text; text++) {
        enum { MOST_TOKENS, WIDTH, HEIGHT, NEW_WIDTH, NEW_HEIGHT, DIGEST, FIELD_COUNT };
        uint32_t line[FIELD_COUNT];
        for (size_t field = 0; field < FIELD_COUNT; field++)
            line[field] = (uint32_t)strtoul(text, &text, 0);
        tenon_model *model =
            open_seeing_model(name, IN_FOLDER, (tenon_model_options){.image_tokens = line[MOST_TOKENS]});
        tenon_image *image = draw_picture(model, line[WIDTH], line[HEIGHT], 0);
        const tenon_image_layout *layout = &image->layout;
        cr_assert(layout->width == line[NEW_WIDTH] && layout->height == line[NEW_HEIGHT], "%u x %u became %u x %u",
                  line[WIDTH], line[HEIGHT], layout->width, layout->height);
        cr_assert_eq(tenon_sha256(image->prepared, layout->bytes).words[0], line[DIGEST], "%u x %u", line[WIDTH],
                     line[HEIGHT]);
        tenon_image_free(image);
        tenon_model_free(model);
    }
}

Test(image_numbers, gemma_resizes_to_the_same_bytes)
{
    assert_resizes_as_recorded("gemma4-vision");
}

Test(image_numbers, qwen_resizes_to_the_same_bytes)
{
    assert_resizes_as_recorded("qwen35-vision");
}

/* The whole file as one row. */
static struct reference read_floats(const char *path)
{
    size_t bytes = 0;
    const float *floats = (const float *)read_whole_file(path, &bytes);
    return (struct reference){.logits = floats, .count = 1, .width = (uint32_t)(bytes / sizeof(float))};
}

static double embedding_error(const char *name, tenon_context *context, tenon_image *const images[2])
{
    const struct reference expected = read_floats(case_file(name, "image-embeddings.f32"));
    float *rows = calloc(expected.width, sizeof *rows);
    uint64_t done = 0;
    for (size_t i = 0; i < 2; i++) {
        uint64_t count = 0;
        ASSERT_OK(tenon_image_encode(context, images[i], rows + done, expected.width - done, &count, &error));
        done += count;
    }
    cr_assert_eq(done, expected.width);
    const double error = logit_error(&expected, rows, 0, 1);
    free(rows);
    return error;
}

static int32_t placeholder_of(const char *name)
{
    const char *key = strstr(read_whole_file(case_file(name, "hf/config.json"), NULL), "\"image_token_id\"");
    return (int32_t)strtol(strchr(key, ':') + 1, NULL, 10);
}

static double chat_logit_error(const char *name, tenon_context *context, tenon_image *const *images)
{
    uint32_t count = 0;
    const int32_t *ids = read_ids(case_file(name, "image-ids.txt"), &count);
    const int32_t placeholder = placeholder_of(name);
    const struct reference expected = read_floats(case_file(name, "image-logits.f32"));
    float *logits = calloc(expected.width, sizeof *logits);
    for (uint32_t first = 0; first < count;) {
        uint32_t end = first;
        while (end < count && ids[end] != placeholder)
            end++;
        const tenon_run run = {.size = sizeof run,
                               .tokens = ids + first,
                               .token_count = end - first,
                               .logit_rows = end == count ? LOGIT_ROWS : 0,
                               .logits = logits};
        ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
        if (end < count) {
            ASSERT_OK(tenon_evaluate_image(context, 0, *images, &error));
            end += tenon_image_tokens(*images++);
        }
        first = end;
    }
    const double error = logit_error(&expected, logits, 0, 1);
    free(logits);
    return error;
}

Test(image_numbers, embeddings_and_logits_match_in_every_packaging)
{
    for (size_t c = 0; c < VISION_CASE_COUNT; c++) {
        for (enum packaging packaging = 0; packaging < PACKAGING_COUNT; packaging++) {
            const char *name = vision_cases[c];
            tenon_model *model = open_seeing_model(name, packaging, (tenon_model_options){0});
            tenon_context *context = open_context(model, (tenon_context_options){.kv_type = "f32", .length = 512});
            tenon_image *images[2];
            draw_chat_pictures(model, images);
            const double embeddings = embedding_error(name, context, images);
            cr_assert_lt(embeddings, BOUND, "%s, packaging %d: %g", name, packaging, embeddings);
            const double logits = chat_logit_error(name, context, images);
            cr_assert_lt(logits, BOUND, "%s, packaging %d: %g", name, packaging, logits);
            tenon_image_free(images[0]);
            tenon_image_free(images[1]);
            tenon_context_free(context);
            tenon_model_free(model);
        }
    }
}
