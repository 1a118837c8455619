#include "support/messages.h"

#include <stdio.h>
#include <string.h>

#include <criterion/criterion.h>

#include "support/texts.h"

/* Criterion gives each test its own process. */
static char heard[16384];

void assert_ok(tenon_status status, const tenon_fault *fault)
{
    cr_assert_eq(status, TENON_OK, "%s", fault->cause);
}

void assert_mentions(const char *text, const char *parts)
{
    const char *rest = text;
    for (const char *part = parts; *part && rest;) {
        const size_t length = strcspn(part, "*");
        rest = memmem(rest, strlen(rest), part, length);
        rest = rest ? rest + length : NULL;
        part += length + (part[length] == '*');
    }
    cr_assert_not_null(rest, "\"%s\" does not mention \"%s\"", text, parts);
}

void assert_refused(tenon_status status, const tenon_fault *fault, tenon_status code, const char *parts)
{
    cr_assert_neq(status, TENON_OK, "no failure that mentions \"%s\"", parts);
    assert_mentions(fault->cause, parts);
    cr_assert(status == code && fault->code == code, "the code is %d, not %d: %s", status, code, fault->cause);
    cr_assert_str_not_empty(fault->remedy, "no remedy for: %s", fault->cause);
}

void hear_notice(void *user, const char *text, uint64_t text_len)
{
    (void)user;
    const size_t used = strlen(heard);
    snprintf(heard + used, sizeof heard - used, "%.*s\n", (int)text_len, text);
}

static void hear(const tenon_core *core, const char *text, uint64_t text_len)
{
    (void)core;
    hear_notice(NULL, text, text_len);
}

const tenon_core *listening_core(void)
{
    static const tenon_core core = {.size = sizeof core, .abi_revision = TENON_ABI_REVISION, .notice = hear};
    return &core;
}

const char *heard_notices(void)
{
    const char *notices = format_text("%s", heard);
    heard[0] = '\0';
    return notices;
}
