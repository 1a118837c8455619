/* Turning a Hugging Face folder's tokenizer files into keys. */
#ifndef TENON_CORE_TEXT_TOKENIZER_IMPORT_IMPORT_H
#define TENON_CORE_TEXT_TOKENIZER_IMPORT_IMPORT_H

#include <jansson.h>

#include "text/tokenizer/parts.h"

/* A failure to set a key sticks in the source, where vocab_import() finds it at the end. */
struct import {
    tenon_source *source;
    tenon_fault *fault;
    json_t *tokenizer;   /* tokenizer.json */
    json_t *config;      /* tokenizer_config.json, or NULL */
    json_t *special_map; /* special_tokens_map.json, or NULL */
    json_t *model;       /* within `tokenizer` */

    /* What the steps find out for later ones. */
    enum tenon_text_algorithm algorithm;
    bool moves_space_marking;      /* the keys mark spaces on the other side of normalising than the file does */
    json_t *added_bos, *added_eos; /* the ids that the post-processor adds, or NULL */
};

/* The steps, in order. */
tenon_status import_pipeline(struct import *import);
tenon_status import_post_processor(struct import *import);
tenon_status import_tokens(struct import *import);
tenon_status import_merges(struct import *import);
tenon_status import_templates(struct import *import);

/* The first completes "tokenizer.json has ..., which is not supported", and the second "tokenizer.json is damaged:". */
tenon_status import_refuse(const struct import *import, const char *what, const char *detail);
tenon_status import_damaged(const struct import *import, const char *what);

/* A member's string; empty if it is anything else. */
const char *member_string(const json_t *object, const char *name);
bool member_is(const json_t *object, const char *name, const char *value);

/* Sets a key to a list of tenon_datum, and frees the list. */
tenon_status import_set_list(const struct import *import, const char *key, tenon_bytes *list);

/* Calls `visit` for each step of a part of the pipeline, which may be null, one step, or Sequences of steps
 * under the name `list`. */
typedef tenon_status step_visitor(void *visitor, const json_t *step);
tenon_status import_walk(const struct import *import, const json_t *part, const char *list, step_visitor *visit,
                         void *visitor);

#endif
