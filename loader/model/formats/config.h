/* A folder's config.json, generation_config.json and the settings of sentence-transformers, as keys. */
#ifndef TENON_LOADER_MODEL_FORMATS_CONFIG_H
#define TENON_LOADER_MODEL_FORMATS_CONFIG_H

#include "model/store.h"

/* Reads whichever of the two the store's folder has. */
tenon_status config_read(struct store *store, tenon_fault *fault);

#endif
