/* Finding a source's architecture plugin, and letting it translate the source. */
#ifndef TENON_CORE_ENGINE_ARCHITECTURE_H
#define TENON_CORE_ENGINE_ARCHITECTURE_H

#include "engine/runtime.h"
#include "graph/graph.h"

tenon_status architecture_find(tenon_runtime *runtime, const tenon_source *source, struct arch_choice *choice,
                               tenon_fault *fault);

tenon_status architecture_translate(const struct arch_choice *choice, tenon_source *source, tenon_fault *fault);

/* Builds the translated model's graph, only to see that it can be built and what it takes. As graph_build(). */
tenon_status architecture_try_graph(tenon_runtime *runtime, const struct arch_choice *choice, tenon_source *source,
                                    struct graph *graph, tenon_fault *fault);

/* The plugin's own tokenizer and parser, or NULL. */
const tenon_tokenizer *architecture_tokenizer(const struct arch_choice *choice);
const tenon_parser *architecture_parser(const struct arch_choice *choice);

#endif
