/* Starting replies and reading them whole. */
#ifndef TENON_TESTS_HOST_REPLIES_H
#define TENON_TESTS_HOST_REPLIES_H

#include "host/host.h"

#define MOST_SCORES 512

struct score {
    int32_t token;
    float logprob;
};

struct outcome {
    char text[4096];
    struct score scores[MOST_SCORES]; /* of the reply's tokens, if it was asked for them */
    uint32_t score_count;
    tenon_event done; /* without its pointers */
};

tenon_reply *start(tenon_context *context, const char *request);

/* Reads one event into `outcome`, which starts zeroed. False once it was the last. */
bool read_event(tenon_reply *reply, struct outcome *outcome);

/* Frees the reply. */
struct outcome finish(tenon_reply *reply);
struct outcome ask(tenon_context *context, const char *request);

/* A greedy request, with logprobs and without stop tokens, that continues these ids. It lives until the test ends. */
const char *greedy_request(const int32_t *ids, uint32_t count, uint32_t max_tokens);

/* The tokens of `outcome`, and their odds, are the first ones of `expected`. */
void assert_starts_alike(const struct outcome *outcome, const struct outcome *expected);

#endif
