/* What the longer examples share. */
#ifndef HOSTING_H
#define HOSTING_H

#include <stdio.h>

#include <tenon/tenon.h>

/* A context keeps its model and runtime alive, so it is the only handle to hold on to. NULL after a failure. */
static inline tenon_context *open_context(const char *path, const tenon_context_options *options, tenon_error **error)
{
    tenon_runtime *runtime = NULL;
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    if (tenon_runtime_create(NULL, &runtime, error) == TENON_OK &&
        tenon_model_open(runtime, path, NULL, &model, error) == TENON_OK)
        tenon_context_create(model, options, &context, error);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
    return context;
}

/* Prints and frees the error, if any, and returns an exit status. */
static inline int report(tenon_error *error)
{
    if (!error)
        return 0;
    fprintf(stderr, "%s; %s\n", tenon_error_cause(error), tenon_error_remedy(error));
    tenon_error_free(error);
    return 1;
}

#endif
