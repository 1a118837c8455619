/* The state of one render, and its budget. The first failure sticks: functions then give harmless values and
 * render_spend() stops every loop, so most callers need no check. */
#ifndef TENON_CORE_TEXT_TEMPLATE_RENDER_H
#define TENON_CORE_TEXT_TEMPLATE_RENDER_H

#include "sdk/bytes.h"
#include "text/template/limits.h"
#include "text/template/values/value.h"

/* The arguments of "%.*s" for a string in a message. */
#define QUOTED(string) (int)((string).length < 200 ? (string).length : 200), (string).bytes

/* A step is about the work of evaluating one node. This many bytes can be copied or compared for as much. */
#define BYTES_PER_STEP 32

enum flow { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE };

/* The last place looked up in a long string, so that walking it by index is linear. */
struct bookmark {
    const char *bytes;
    uint32_t length;
    uint32_t characters; /* in the whole string; 0 until counted */
    uint32_t index;
    uint32_t offset;
};

struct render {
    tenon_status status;
    tenon_fault *fault;
    uint32_t line; /* 0 outside the template */
    uint32_t depth;
    uint64_t steps;
    uint64_t max_steps;
    uint64_t step_ceiling; /* what render_grant() can raise `max_steps` to */

    struct block *blocks; /* newest first */
    uint64_t block_count; /* ever allocated */
    uint64_t heap_bytes;
    uint64_t max_heap_bytes;
    struct bookmark bookmark;

    struct value globals;
    tenon_bytes variables; /* of struct variable, for all scopes */
    struct scope *scope;
    uint32_t scope_count; /* ever opened */
    struct value output;
    enum flow flow;
};

/* Gives an undefined value. */
struct value render_fail(struct render *render, tenon_status code, const char *format, ...) TENON_PRINTF(3, 4);
struct value render_fail_memory(struct render *render);
void render_fail_steps(struct render *render);

void render_grant(struct render *render, uint64_t steps);

static inline bool render_ok(const struct render *render)
{
    return render->status == TENON_OK;
}

/* Pays for work, and tells whether to go on. */
static inline bool render_spend(struct render *render, uint64_t steps)
{
    render->steps += steps;
    if (render->steps > render->max_steps)
        render_fail_steps(render);
    return render_ok(render);
}

/* Guards a recursion, for one step. If it gives true, render_leave() must follow. */
static inline bool render_enter(struct render *render)
{
    if (render->depth >= TEMPLATE_MAX_DEPTH)
        render_fail(render, TENON_ERR_LIMIT, "calls or values nest more than %d deep", TEMPLATE_MAX_DEPTH);
    if (!render_spend(render, 1))
        return false;
    render->depth++;
    return true;
}

static inline void render_leave(struct render *render)
{
    render->depth--;
}

#endif
