#include "plugin/refusals.h"

#include <string.h>

void refusals_add(struct refusals *refusals, const struct plugin *plugin, const tenon_fault *why)
{
    if (refusals->lines.length == 0)
        memcpy(refusals->first_remedy, why->remedy, sizeof refusals->first_remedy);
    tenon_bytes_print(&refusals->lines, "skipped %s: %s%c", plugin->path, why->cause, '\0');
}

tenon_status refusals_announce(struct refusals *refusals, const struct registry *registry, const struct plugin *chosen,
                               tenon_fault *fault)
{
    tenon_bytes *lines = &refusals->lines;
    const bool failed = lines->failed;
    for (size_t at = 0; at < lines->length && !failed; at += strlen(lines->data + at) + 1)
        tenon_notice(registry->core, "%s; using %s instead", lines->data + at, chosen->path);
    tenon_bytes_free(lines);
    return failed ? tenon_fail_memory(fault, "the choice of a plugin") : TENON_OK;
}

tenon_status refusals_explain(struct refusals *refusals, const struct registry *registry, const char *kind,
                              tenon_fault *fault)
{
    tenon_bytes *lines = &refusals->lines;
    tenon_bytes text = {0};
    for (size_t at = 0; at < lines->length; at += strlen(lines->data + at) + 1)
        tenon_bytes_print(&text, "\n%s", lines->data + at);
    search_describe(registry, kind, &text);
    if (lines->failed || text.failed)
        tenon_fail_memory(fault, "the choice of a plugin");
    else
        tenon_fault_set(fault, fault->code, refusals->first_remedy[0] ? refusals->first_remedy : fault->remedy, "%s%s",
                        fault->cause, text.data);
    tenon_bytes_free(&text);
    tenon_bytes_free(lines);
    return fault->code;
}
