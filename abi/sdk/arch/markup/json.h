/* As much JSON as a parser of calls needs: checking a value without building it, and writing a string. */
#ifndef TENON_SDK_ARCH_MARKUP_JSON_H
#define TENON_SDK_ARCH_MARKUP_JSON_H

#include "sdk/arch/markup/slice.h"
#include "sdk/bytes.h"

#define TENON_MOST_JSON_DEPTH 128

/* Takes whitespace and one value, which becomes `*value`. After false, `rest` is anywhere within it. */
bool tenon_take_json(tenon_slice *rest, tenon_slice *value);

/* Whether `text` is one object, with nothing but whitespace around it. */
bool tenon_is_json_object(tenon_slice text);

/* Takes Python's True, False or None, as templates print them, and returns its JSON. Otherwise NULL. */
const char *tenon_take_python_constant(tenon_slice *rest);

/* Appends `text` with quotes and escapes. */
void tenon_append_json_string(tenon_bytes *json, tenon_slice text);

#endif
