#include "conformance/suite.h"

#include <stdio.h>
#include <string.h>

#include "conformance/compare.h"
#include "conformance/interpreter.h"

/* A product may sum in another order for another number of rows. No other operation may. */
static enum precision precision_in_any_batch(const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (strstr(graph->nodes[i]->op, "matmul/"))
            return graph->precision == PRECISION_CHAIN ? PRECISION_CHAIN : PRECISION_SUM;
    }
    return PRECISION_EXACT;
}

static tenon_status check_repeats(const struct target *target, const struct graph *graph, uint32_t only,
                                  const struct record *first, const char *change, tenon_fault *fault)
{
    const enum precision precision = only == EVERY_SEQUENCE ? PRECISION_EXACT : precision_in_any_batch(graph);
    struct record again = {0};
    tenon_status status = target_record(target, graph, only, &again, fault);
    if (status == TENON_OK)
        status = record_compare(graph, first, &again, precision, only, fault);
    if (status != TENON_OK)
        tenon_fault_locate(fault, "%s", change);
    record_free(&again);
    return status;
}

static tenon_status check(const struct suite *suite, const struct graph *graph, struct record *wanted,
                          struct record *got, tenon_fault *fault)
{
    const struct target *cpu = suite->lone_thread.device ? &suite->lone_thread : NULL;
    const enum precision precision = cpu && graph->precision == PRECISION_HALF ? PRECISION_SUM : graph->precision;
    TENON_TRY(record_reference(graph, wanted, fault));
    TENON_TRY(target_record(&suite->target, graph, EVERY_SEQUENCE, got, fault));
    TENON_TRY(record_compare(graph, wanted, got, precision, EVERY_SEQUENCE, fault));
    if (!cpu)
        return TENON_OK;

    TENON_TRY(check_repeats(cpu, graph, EVERY_SEQUENCE, got, "with fewer threads", fault));
    for (uint32_t sequence = 0; sequence < 2; sequence++)
        TENON_TRY(check_repeats(cpu, graph, sequence, got, "without the other sequences", fault));
    return TENON_OK;
}

static void judge(struct suite *suite, const struct graph *graph)
{
    const bool accepted = target_accepts(&suite->target, graph);
    if (!accepted && !graph->must_decline) {
        printf("skipped %s: declined\n", graph->name);
        suite->skipped++;
        return;
    }

    tenon_fault fault = {0};
    struct record wanted = {0};
    struct record got = {0};
    tenon_status status = TENON_OK;
    if (accepted && graph->must_decline)
        status = tenon_fail(&fault, TENON_ERR_PLUGIN, "", "it accepted a node that it cannot know");
    else if (accepted)
        status = check(suite, graph, &wanted, &got, &fault);
    record_free(&wanted);
    record_free(&got);

    if (status != TENON_OK)
        printf("FAILED %s: %s\n", graph->name, fault.cause);
    suite->passed += status == TENON_OK;
    suite->failed += status != TENON_OK;
}

void suite_judge(struct suite *suite, struct graph *graph)
{
    if (strstr(graph->name, suite->only))
        judge(suite, graph);
    (void)fflush(stdout); /* the next case may crash */
    graph_free(graph);
}
