/* The formats of strings. Each pattern matches only valid values, though not always all of them. */
#include <string.h>

#include "text/grammar/schema/converter.h"

#define YEAR "(?:[1-9]\\d{3}|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])"
#define BY_FOUR "(?:0[48]|[2468][048]|[13579][26])"
#define DAY "(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
#define DATE "(?:" YEAR "-" DAY "|(?:\\d\\d" BY_FOUR "|" BY_FOUR "00)-02-29)"
#define CLOCK "(?:[01]\\d|2[0-3]):[0-5]\\d"
#define TIME CLOCK ":[0-5]\\d(?:\\.\\d{1,9})?(?:Z|[+-]" CLOCK ")"

#define AMOUNT "\\d{1,6}"
#define SECONDS "(?:" AMOUNT "S)"
#define MINUTES "(?:" AMOUNT "M" SECONDS "?)"
#define HOURS "(?:T(?:" AMOUNT "H" MINUTES "?|" MINUTES "|" SECONDS "))"
#define DAYS "(?:" AMOUNT "D)"
#define MONTHS "(?:" AMOUNT "M" DAYS "?)"
#define DURATION "P(?:(?:" AMOUNT "Y" MONTHS "?|" MONTHS "|" DAYS ")" HOURS "?|" HOURS "|" AMOUNT "W)"

#define HEX "[0-9a-fA-F]"
#define UUID(version, variant) HEX "{8}-" HEX "{4}-" version HEX "{3}-" variant HEX "{3}-" HEX "{12}"

#define OCTET "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define GROUP HEX "{1,4}"
#define GROUPS(more) "(?:" GROUP "(?::" GROUP "){0," more "})?"
#define GAP(before, after) "|" GROUPS(before) "::" GROUPS(after)
#define INNER_GAPS GAP("0", "5") GAP("1", "4") GAP("2", "3") GAP("3", "2") GAP("4", "1") GAP("5", "0")
#define IPV6 GROUP "(?::" GROUP "){7}|::" GROUPS("6") "|" GROUPS("6") "::" INNER_GAPS

#define HOST_LABEL "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,38}[a-zA-Z0-9])?"
#define HOSTNAME HOST_LABEL "(?:\\." HOST_LABEL "){0,5}"
#define LABEL "[a-zA-Z0-9]+(?:-[a-zA-Z0-9]+)*"
#define TOP_LABEL "[a-zA-Z]{2,}"
#define EMAIL "[\\w%+'-]+(?:\\.[\\w%+'-]+)*@(?:" LABEL "\\.)+" TOP_LABEL

#define IN_URI(more) "(?:[\\w.~!$&'()*+,;=" more "-]|%" HEX HEX ")"
#define SCHEME "[a-zA-Z][a-zA-Z0-9+.-]*:"
#define AUTHORITY "//" LABEL "(?:\\." LABEL ")*(?::\\d{1,4})?"
#define PATH "(?:/" IN_URI(":@/") "*)?"
#define QUERY "(?:\\?" IN_URI(":@/?") "*)?(?:#" IN_URI(":@/?") "*)?"
#define URI "(?:" SCHEME "(?:" AUTHORITY "|" IN_URI(":@") "+)|file://)" PATH QUERY
#define URI_REFERENCE URI "|(?:/?" IN_URI("@") "+" PATH "|/)?" QUERY
#define POINTER "(?:/(?:[^~/]|~[01])*)*"

#define WHOLE(pattern) "^(?:" pattern ")$"

static const struct {
    const char *name;
    const char *pattern; /* NULL for a standard format that cannot be enforced */
} formats[] = {
    {"date", WHOLE(DATE)},
    {"time", WHOLE(TIME)},
    {"date-time", WHOLE(DATE "T" TIME)},
    {"duration", WHOLE(DURATION)},
    {"uuid", WHOLE(UUID(HEX, HEX))},
    {"uuid1", WHOLE(UUID("1", "[89abAB]"))},
    {"uuid3", WHOLE(UUID("3", "[89abAB]"))},
    {"uuid4", WHOLE(UUID("4", "[89abAB]"))},
    {"uuid5", WHOLE(UUID("5", "[89abAB]"))},
    {"ipv4", WHOLE(OCTET "(?:\\." OCTET "){3}")},
    {"ipv6", WHOLE(IPV6)},
    {"hostname", WHOLE(HOSTNAME)},
    {"idn-hostname", WHOLE("(?!.*--)" HOSTNAME)},
    {"email", WHOLE(EMAIL)},
    {"idn-email", WHOLE(EMAIL)},
    {"uri", WHOLE(URI)},
    {"iri", WHOLE(URI)},
    {"uri-reference", WHOLE(URI_REFERENCE)},
    {"iri-reference", WHOLE(URI_REFERENCE)},
    {"json-pointer", WHOLE(POINTER)},
    {"relative-json-pointer", WHOLE("(?:0|[1-9]{1,6})(?:#|" POINTER ")")},
    {"uri-template", NULL},
    {"regex", NULL},
};

term_id find_format(struct converter *converter, const struct clause *clause)
{
    const char *name = json_string_value(clause_keyword(clause, "format"));
    for (size_t i = 0; name && i < TENON_COUNT(formats); i++) {
        const char *pattern = formats[i].pattern;
        if (strcmp(name, formats[i].name) != 0)
            continue;
        if (!pattern)
            return converter_fail(converter, clause->node, "format", TENON_ERR_UNSUPPORTED,
                                  "this format cannot be enforced");
        return find_pattern(converter, clause->node, "format", (struct key){pattern, strlen(pattern)});
    }
    return ANYTHING;
}
