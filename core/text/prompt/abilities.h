/* Templates differ in what they refuse or silently leave out. Where a request has such a thing, a small sample chat is
 * rendered to find out. Only a lack of memory is a failure. */
#ifndef TENON_CORE_TEXT_PROMPT_ABILITIES_H
#define TENON_CORE_TEXT_PROMPT_ABILITIES_H

#include "text/template/prompt.h"

enum ability {
    SHOWS_SYSTEM,
    SHOWS_LATE_SYSTEM, /* one that is not the first message */
    SHOWS_SEVERAL_CALLS,
    SHOWS_BARE_TOOLS /* without a description */
};

/* Whether the template fails on such a sample although it shows a simpler one, so that simplifying would help. */
tenon_status template_lacks(const struct chat_template *chat_template, enum ability ability, bool *lacking,
                            tenon_fault *fault);

/* The same for a message with this role. */
tenon_status template_lacks_role(const struct chat_template *chat_template, json_t *role, bool *lacking,
                                 tenon_fault *fault);

/* Whether it writes `placeholder` for a part of type "image". */
tenon_status template_shows_images(const struct chat_template *chat_template, const char *placeholder, bool *shown,
                                   tenon_fault *fault);

#endif
