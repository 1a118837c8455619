/* Questions about a key's element. Each is false of one that is not text. */
#ifndef TENON_SDK_DATUM_H
#define TENON_SDK_DATUM_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

bool tenon_datum_is(const tenon_datum *datum, const char *string);
bool tenon_datum_mentions(const tenon_datum *datum, const char *string);

#endif
