/* The options that say how a model is loaded and where it goes, in the library's terms. */
#ifndef TENON_TOOLS_CLI_OPTIONS_PLACEMENT_H
#define TENON_TOOLS_CLI_OPTIONS_PLACEMENT_H

#include <tenon/model.h>

#include "cli/options/options.h"

/* What `model` points to is kept by the pool. */
bool read_placement(const struct options *options, tenon_model_options *model, struct pool *pool,
                    struct failure *failure);

bool read_adapters(const struct options *options, const tenon_adapter **adapters, uint32_t *count, struct pool *pool,
                   struct failure *failure);

#endif
