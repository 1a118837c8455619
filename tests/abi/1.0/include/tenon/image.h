/* Images, for a model that was opened with a projector. The library takes pixels, and decodes no file. */
#ifndef TENON_IMAGE_H
#define TENON_IMAGE_H

#include <tenon/reply.h>

/* A picture at the size that its model sees. It never changes, so any number of requests may share it. */
typedef struct tenon_image tenon_image;

#define TENON_MOST_IMAGE_SIDE 32768u

/* The most tokens that an image becomes; 0 for a model that takes no images. [any thread, concurrently] */
TENON_API uint32_t tenon_model_image_tokens(const tenon_model *model);

/* The spelling of the token that stands for an image in a "prompt"; "" for a model that takes no images. It lives as
 * long as the model. [any thread, concurrently] */
TENON_API const char *tenon_model_image_placeholder(const tenon_model *model);

/* Resizes a picture as the model's own processor does. `rgb` has three bytes for each pixel and `row_bytes` for each
 * row, the top one first; 0 means 3 * `width`. Keeps no pointer that it is given, and waits for no step.
 *
 * Returns TENON_OK, or
 *   TENON_ERR_UNSUPPORTED  the model takes no images.
 *   TENON_ERR_INVALID      a side is 0, or `row_bytes` is too few.
 *   TENON_ERR_LIMIT        a side exceeds TENON_MOST_IMAGE_SIDE, or the picture is too narrow for the model.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_image_create(tenon_model *model, const uint8_t *rgb, uint32_t width, uint32_t height,
                                          uint64_t row_bytes, tenon_image **image, tenon_error **error);

/* Gives up the caller's handle. Replies that have the image keep it. Accepts NULL. [any thread] */
TENON_API void tenon_image_free(tenon_image *image);

/* How many tokens of a sequence it takes, without the markers around it. [any thread, concurrently] */
TENON_API uint32_t tenon_image_tokens(const tenon_image *image);

/* tenon_reply_start() for a request with images, which belong to the context's model. Each part of a message's content
 * whose type is "image", "image_url" or "input_image" stands for the next one, and its other members are not read. In a
 * "prompt", the model's placeholder does. The counts must agree. [any thread, concurrently] */
TENON_API tenon_status tenon_reply_start_with_images(tenon_context *context, const char *request, uint64_t request_len,
                                                     tenon_image *const *images, uint32_t image_count,
                                                     tenon_reply **reply, tenon_error **error);

/* Appends an image's tokens to a sequence; the markers around them are the caller's to evaluate. Fails as
 * tenon_evaluate() does. [any thread; calls take turns] */
TENON_API tenon_status tenon_evaluate_image(tenon_context *context, uint32_t sequence, const tenon_image *image,
                                            tenon_error **error);

/* Computes what stands in for the embeddings of an image's tokens: a row of the model's width for each.
 *
 * Sets `*count` to the number of floats, and returns TENON_ERR_TOO_SMALL if that exceeds `capacity`. `rows` may be
 * NULL if `capacity` is 0. [any thread; calls take turns] */
TENON_API tenon_status tenon_image_encode(tenon_context *context, const tenon_image *image, float *rows,
                                          uint64_t capacity, uint64_t *count, tenon_error **error);

#endif
