/* One safetensors file. */
#ifndef TENON_LOADER_MODEL_FORMATS_SAFETENSORS_H
#define TENON_LOADER_MODEL_FORMATS_SAFETENSORS_H

#include "model/store.h"

/* Adds the file's tensors to the store. */
tenon_status safetensors_read(struct store *store, const char *path, tenon_fault *fault);

#endif
