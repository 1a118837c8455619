#include "sdk/arch/source.h"

void tenon_refuse(tenon_source *source, tenon_status code, const char *remedy, const char *cause_format, ...)
{
    tenon_fault fault;
    va_list arguments;
    va_start(arguments, cause_format);
    tenon_fault_set_list(&fault, code, remedy, cause_format, arguments);
    va_end(arguments);
    source->api->fail(source, &fault);
}

void tenon_refuse_memory(tenon_source *source, const char *what)
{
    tenon_fault fault;
    tenon_fail_memory(&fault, what);
    source->api->fail(source, &fault);
}

bool tenon_failed(const tenon_source *source)
{
    return source->api->status(source) != TENON_OK;
}

bool tenon_is_hugging_face(const tenon_source *source)
{
    return source->api->format(source) == TENON_FORMAT_SAFETENSORS;
}

bool tenon_is_adapter(const tenon_source *source)
{
    return source->api->key_count(source, "adapter.type") > 0;
}
