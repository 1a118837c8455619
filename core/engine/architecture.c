#include "engine/architecture.h"

#include <string.h>

#include "model/source.h"
#include "sdk/fault.h"
#include "sdk/usual_names.h"

#define LONGEST_NAME 127

tenon_status architecture_find(tenon_runtime *runtime, const tenon_source *source, struct arch_choice *choice,
                               tenon_fault *fault)
{
    tenon_datum datum;
    if (!source->api->get_key(source, TENON_KEY_ARCHITECTURE, 0, &datum) || datum.kind != TENON_DATUM_TEXT ||
        datum.text_len == 0 || datum.text_len > LONGEST_NAME || memchr(datum.text, '\0', datum.text_len))
        return tenon_fail(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "%s has no architecture name of 1 to %d bytes",
                          source_path(source), LONGEST_NAME);
    char name[LONGEST_NAME + 1] = {0};
    memcpy(name, datum.text, datum.text_len);
    return registry_choose_arch(runtime->registry, name, choice, fault);
}

tenon_status architecture_translate(const struct arch_choice *choice, tenon_source *source, tenon_fault *fault)
{
    if (choice->arch.translate)
        choice->arch.translate(source);
    return source_blame(source, source_check(source, fault), fault);
}

tenon_status architecture_try_graph(tenon_runtime *runtime, const struct arch_choice *choice, tenon_source *source,
                                    struct graph *graph, tenon_fault *fault)
{
    const struct pass_builder builders[PASS_COUNT] = {[PASS_MODEL] = {.source = source, .build = choice->arch.build}};
    struct devices devices = {.registry = runtime->registry, .core = &runtime->core, .threads = 1};
    tenon_status status = devices_open(&devices, HOST_DEVICE_NAME, fault);
    if (status == TENON_OK)
        status = graph_build(graph, builders, &devices.list[0], fault);
    devices_close(&devices);
    return status;
}

const tenon_tokenizer *architecture_tokenizer(const struct arch_choice *choice)
{
    return choice->tokenizer.encode ? &choice->tokenizer : NULL;
}

const tenon_parser *architecture_parser(const struct arch_choice *choice)
{
    return choice->parser.take ? &choice->parser : NULL;
}
