/* Files that the user hands in. The path "-" is standard input. Results are kept by the pool. */
#ifndef TENON_TOOLS_CLI_INPUT_H
#define TENON_TOOLS_CLI_INPUT_H

#include "common/failure.h"
#include "common/text.h"

/* The bytes as they are. */
bool read_bytes(const char *path, struct text *bytes, struct pool *pool, struct failure *failure);

/* Valid UTF-8 without a byte-order mark, from UTF-8 or from UTF-16 or UTF-32 that has one. */
bool read_text(const char *path, struct text *text, struct pool *pool, struct failure *failure);

/* The same with plain line ends, and none at the end: they are the editor's doing. */
bool read_message(const char *path, struct text *text, struct pool *pool, struct failure *failure);

/* The encoding that a byte-order mark announces, or NULL. */
const char *marked_encoding(struct text bytes);

/* Names the place of the first byte that is not UTF-8 text. */
bool check_text(struct text text, const char *name, struct failure *failure);

/* With line feeds for CRLF and CR. */
struct text with_plain_line_ends(struct text text, struct pool *pool);

#endif
