#include "text/template/render.h"

#include <inttypes.h>

#include "sdk/checked.h"

static const char *remedy_for(const struct render *render, tenon_status code)
{
    switch (code) {
    case TENON_ERR_NO_MEMORY:
        return "free some memory, or send a smaller request";
    case TENON_ERR_LIMIT:
        return render->line ? "send a smaller request, or use another chat template" : "send a smaller request";
    case TENON_ERR_INVALID:
        return render->line ? "give the request the form that this chat template expects, or use another template"
                            : TENON_REMEDY_REQUEST;
    default:
        return "correct the chat template, or use another";
    }
}

struct value render_fail(struct render *render, tenon_status code, const char *format, ...)
{
    if (render_ok(render)) {
        va_list arguments;
        va_start(arguments, format);
        tenon_fault_set_list(render->fault, code, remedy_for(render, code), format, arguments);
        va_end(arguments);
        if (render->line > 0)
            tenon_fault_locate(render->fault, "chat template, line %" PRIu32, render->line);
        render->status = code;
    }
    return value_undefined(value_string(""));
}

struct value render_fail_memory(struct render *render)
{
    return render_fail(render, TENON_ERR_NO_MEMORY, "out of memory for rendering the prompt");
}

void render_grant(struct render *render, uint64_t steps)
{
    render->max_steps = tenon_min(tenon_sum(render->max_steps, steps), render->step_ceiling);
}

void render_fail_steps(struct render *render)
{
    render_fail(render, TENON_ERR_LIMIT, "rendering takes more than %" PRIu64 " steps", render->max_steps);
}
