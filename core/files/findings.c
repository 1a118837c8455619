#include "files/findings.h"

#include "json/report.h"
#include "sdk/checked.h"

static json_t *describe(const struct finding *finding)
{
    json_t *entry = report_set(json_object(), "kind", report_string(finding->kind));
    entry = report_set(entry, "tensor", report_string(finding->tensor));
    entry = report_set(entry, "count", report_count(finding->count));
    entry = report_set(entry, "cause", report_string(finding->fault->cause));
    return report_set(entry, "remedy", report_string(finding->fault->remedy));
}

static void add(struct findings *findings, json_t **list, const struct finding *finding)
{
    if (names_find(&findings->causes, finding->fault->cause))
        return;
    const bool is_kept = names_add(&findings->causes, &findings->arena, finding->fault->cause) != NULL;
    *list = report_append(*list, is_kept ? describe(finding) : NULL);
}

void findings_add_fault(struct findings *findings, struct finding finding)
{
    add(findings, &findings->faults, &finding);
}

void findings_add_warning(struct findings *findings, struct finding finding)
{
    add(findings, &findings->warnings, &finding);
}

static void note_fault(void *findings, const struct finding *finding)
{
    findings_add_fault(findings, *finding);
}

static void note_notice(const tenon_core *core, const char *text, uint64_t text_len)
{
    tenon_fault notice;
    tenon_fault_set(&notice, TENON_OK, "", "%.*s", (int)tenon_min(text_len, sizeof notice.cause), text);
    findings_add_warning((struct findings *)core, (struct finding){"notice", NULL, 1, &notice});
}

void findings_start(struct findings *findings, const tenon_core *runtime_core)
{
    *findings = (struct findings){
        .core = *runtime_core, .tolerance = {note_fault, findings}, .faults = json_array(), .warnings = json_array()};
    findings->core.notice = note_notice;
}

json_t *findings_report(const struct findings *findings, json_t *report)
{
    report = report_set(report, "sound", json_boolean(json_array_size(findings->faults) == 0));
    report = report_set(report, "faults", json_incref(findings->faults));
    return report_set(report, "warnings", json_incref(findings->warnings));
}

void findings_free(struct findings *findings)
{
    json_decref(findings->faults);
    json_decref(findings->warnings);
    names_free(&findings->causes);
    tenon_arena_free(&findings->arena);
}
