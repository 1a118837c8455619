/* From base64 to the model's images. Decoders read what strangers send, so they run here and not in the server. */
#include <openssl/evp.h>

#include "pictures/picture.h"
#include "server/worker/worker.h"

#define MOST_PICTURES 256

/* `data` is NULL if it is not base64. */
static struct text from_base64(struct text digits, struct pool *pool)
{
    unsigned char *bytes = pool_allocate(pool, digits.length + 4, 1);
    EVP_ENCODE_CTX *decoder = must_have(EVP_ENCODE_CTX_new());
    int length = 0;
    int rest = 0;
    EVP_DecodeInit(decoder);
    const bool is_sound =
        EVP_DecodeUpdate(decoder, bytes, &length, (const unsigned char *)digits.data, (int)digits.length) >= 0 &&
        EVP_DecodeFinal(decoder, bytes + length, &rest) >= 0;
    EVP_ENCODE_CTX_free(decoder);
    return is_sound ? (struct text){(char *)bytes, (size_t)length + (size_t)rest} : (struct text){0};
}

static bool decode_one(struct question *question, struct text digits, uint32_t index, tenon_image **image)
{
    const char *name = pool_format(&question->pool, "image %u", index + 1);
    const struct text bytes = from_base64(digits, &question->pool);
    if (!bytes.data)
        return send_error(&question->channel, TENON_ERR_INVALID, pool_format(&question->pool, "%s is not base64", name),
                          "Encode the bytes of a PNG or JPEG file.");
    struct picture picture;
    struct failure failure = {0};
    if (!picture_decode(bytes.data, bytes.length, name, &picture, &failure)) {
        send_error(&question->channel, TENON_ERR_INVALID, failure.cause, failure.remedy);
        failure_clear(&failure);
        return false;
    }
    const tenon_status status = tenon_image_create(question->worker->job->model, picture.rgb, picture.width,
                                                   picture.height, 0, image, &question->error);
    picture_free(&picture);
    return passes(question, status);
}

bool decode_pictures(struct question *question, struct pictures *pictures)
{
    const json_t *images = json_object_get(question->message, "images");
    if (json_array_size(images) > MOST_PICTURES)
        return send_error(&question->channel, TENON_ERR_LIMIT,
                          pool_format(&question->pool, "the request has over %d images", MOST_PICTURES), "Send fewer.");
    pictures->list = pool_allocate(&question->pool, json_array_size(images), sizeof *pictures->list);
    for (uint32_t i = 0; i < json_array_size(images); i++) {
        if (!decode_one(question, text_in(json_array_get(images, i)), i, &pictures->list[i]))
            return false;
        pictures->count++;
    }
    return true;
}

void free_pictures(struct pictures *pictures)
{
    while (pictures->count > 0)
        tenon_image_free(pictures->list[--pictures->count]);
}
