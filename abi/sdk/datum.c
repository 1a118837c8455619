#include "sdk/datum.h"

#include <string.h>

bool tenon_datum_is(const tenon_datum *datum, const char *string)
{
    return datum->kind == TENON_DATUM_TEXT && datum->text_len == strlen(string) &&
           memcmp(datum->text, string, datum->text_len) == 0;
}

bool tenon_datum_mentions(const tenon_datum *datum, const char *string)
{
    return datum->kind == TENON_DATUM_TEXT && datum->text_len > 0 &&
           memmem(datum->text, datum->text_len, string, strlen(string)) != NULL;
}
