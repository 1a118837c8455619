/* The models with an image encoder, and the pictures that their references were made from. */
#ifndef TENON_TESTS_CORE_ENGINE_IMAGES_RIG_H
#define TENON_TESTS_CORE_ENGINE_IMAGES_RIG_H

#include "host/host.h"

/* In image-logits.f32, for the last tokens of the chat. */
#define LOGIT_ROWS 8

#define VISION_CASE_COUNT 3
extern const char *const vision_cases[VISION_CASE_COUNT];

/* Where the encoder comes from. */
enum packaging { WITH_MMPROJ, IN_OLLAMA_FILE, IN_FOLDER, PACKAGING_COUNT };

const char *case_file(const char *name, const char *file);

/* On the CPU. */
tenon_model *open_seeing_model(const char *name, enum packaging packaging, tenon_model_options options);

/* As picture() in tests/models/generate/images.py, with `brighter` added to its last byte. */
tenon_image *draw_picture(tenon_model *model, uint32_t width, uint32_t height, uint8_t brighter);

/* The two of image-chat.json. */
void draw_chat_pictures(tenon_model *model, tenon_image *images[2]);

#endif
