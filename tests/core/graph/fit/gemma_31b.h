/* Gemma 4 31B, its draft and its projector at the published sizes, in files that are a hole after their header. */
#ifndef TENON_TESTS_CORE_GRAPH_FIT_GEMMA_31B_H
#define TENON_TESTS_CORE_GRAPH_FIT_GEMMA_31B_H

#define GEMMA_LAYERS 60

const char *write_gemma_model(void);
const char *write_gemma_draft(void);
const char *write_gemma_projector(void);

#endif
