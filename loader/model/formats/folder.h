/* A Hugging Face folder: which of its files make up the model. */
#ifndef TENON_LOADER_MODEL_FORMATS_FOLDER_H
#define TENON_LOADER_MODEL_FORMATS_FOLDER_H

#include "model/store.h"

/* Reads the configuration and the weights in the folder at the store's path. */
tenon_status folder_read(struct store *store, tenon_fault *fault);

/* Whether that folder has something called `name`. */
tenon_status folder_holds(struct store *store, const char *name, bool *holds, tenon_fault *fault);

/* Always fails, and says what a folder without tensors holds instead. */
tenon_status folder_explain_no_weights(const char *folder, tenon_fault *fault);

#endif
