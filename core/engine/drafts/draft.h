/* What guesses a model's next tokens, as it was opened with the model (docs/drafts.md). */
#ifndef TENON_CORE_ENGINE_DRAFTS_DRAFT_H
#define TENON_CORE_ENGINE_DRAFTS_DRAFT_H

#include <stdbool.h>

#include <tenon/model.h>
#include <tenon/plugin/plugin.h>

#define MOST_GUESSES 63

enum guesser {
    GUESSER_NONE,
    GUESSER_LOOKUP,
    GUESSER_HEAD,    /* reads the model's hidden state and caches: <tenon/plugin/draft.h> */
    GUESSER_FOLLOWER /* a whole model, with sequences of its own */
};

struct draft {
    enum guesser guesser;
    uint32_t most_guesses; /* for one sequence in one step */
    bool is_fixed;         /* so many are guessed whether or not that pays */
};

/* Between translating the model and building it: opens the draft that the options call for, if any. */
tenon_status draft_open(tenon_model *model, const tenon_model_options *options, tenon_fault *fault);

/* Once both are built: refuses a draft that does not suit the model, and settles `most_guesses`. */
tenon_status draft_check(tenon_model *model, tenon_fault *fault);

#endif
