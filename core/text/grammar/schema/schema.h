/* From a JSON Schema to GBNF (docs/grammars.md). */
#ifndef TENON_CORE_TEXT_GRAMMAR_SCHEMA_SCHEMA_H
#define TENON_CORE_TEXT_GRAMMAR_SCHEMA_SCHEMA_H

#include <jansson.h>

#include "text/grammar/tokens/token_index.h"

/* How values are written. A zeroed one means JSON. The texts are plain, not GBNF. */
struct value_syntax {
    /* If set, control and user-defined tokens that the texts below spell are written as those tokens. */
    const struct token_index *index;

    /* If set, it stands before and after a string, which has no escapes and cannot contain it. */
    const char *string_quote;
    bool bare_keys;   /* {key:1} */
    bool sorted_keys; /* members come in alphabetical order, whatever the case, instead of the schema's */
    bool compact;     /* no whitespace between the parts */

    /* If `member_open` is set, the value must be an object. It has no braces or commas: each member is written as
     * open KEY middle VALUE close. A VALUE that is a string has no quotes or escapes, and cannot contain
     * `member_close` less the whitespace around that. Other values are written as above. */
    const char *member_open, *member_middle, *member_close;
};

/* Appends rules to `gbnf`, of which `name` (as in gbnf.h) matches only values that `schema` allows, with no whitespace
 * around them. `syntax` may be NULL for JSON. A fault's cause starts with `path` and the way from there to the keyword:
 *   TENON_ERR_UNSUPPORTED  the keyword cannot be enforced
 *   TENON_ERR_INVALID      the schema is malformed, or nothing satisfies it
 *   TENON_ERR_LIMIT        it is too large
 * A failure appends nothing. */
tenon_status schema_to_gbnf(const json_t *schema, const struct value_syntax *syntax, const char *name, const char *path,
                            tenon_bytes *gbnf, tenon_fault *fault);

#endif
