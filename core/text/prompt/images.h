/* Images in a prompt (docs/images.md).
 *
 * While a chat is adapted and rendered, each image is a *mark* in its message's text: a word that no request can guess,
 * and the image's number. So it stays itself through merging, reordering and cutting, and through a template that knows
 * only text. */
#ifndef TENON_CORE_TEXT_PROMPT_IMAGES_H
#define TENON_CORE_TEXT_PROMPT_IMAGES_H

#include "text/chat/chat.h"

#define MOST_PROMPT_IMAGES 1024

enum image_marker { MARKER_PLACEHOLDER, MARKER_OPENING, MARKER_CLOSING, MARKER_COUNT };

/* A request's images, as far as its prompt is concerned. */
struct prompt_images {
    const char *markers[MARKER_COUNT]; /* as they are spelled */
    const uint32_t *token_counts;
    uint32_t count;
};

/* Where one's tokens lie in a prompt. */
struct image_span {
    uint32_t start;
    uint32_t end;
    uint32_t image;
};

struct image_marks {
    const struct prompt_images *images;
    int32_t ids[MARKER_COUNT];
    char word[40];
};

bool is_image_part(const json_t *part);

tenon_status image_marks_init(struct image_marks *marks, const struct prompt_images *images,
                              const struct tokenizer *tokenizer, tenon_fault *fault);

/* Appends `messages` to `marked`, with a mark in place of each image's part. There must be one for each image. */
tenon_status images_mark(const struct image_marks *marks, json_t *messages, json_t *marked, tenon_fault *fault);

/* For a template that shows images itself: a new array of these plain messages, in which a user's content is in parts
 * again, with an image's part before each mark. NULL if memory is short. */
json_t *images_restore_parts(const struct image_marks *marks, json_t *messages);

/* Takes the marks out of a rendered prompt, leaving a placeholder for each. Appends their numbers, as uint32_t, to
 * `order`. */
tenon_status images_unmark(const struct image_marks *marks, struct prompt *prompt, tenon_bytes *order,
                           tenon_fault *fault);

/* Repeats each placeholder among `ids` once for each token of its image, between the opening and the closing token.
 * `order` has the images' numbers. Replaces the struct image_span of `spans`, unless that is NULL. */
tenon_status images_expand(const struct image_marks *marks, const tenon_bytes *order, tenon_bytes *ids,
                           tenon_bytes *spans, tenon_fault *fault);

#endif
