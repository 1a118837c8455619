#include "text/template/values/compare.h"

#include <math.h>

#include "sdk/checked.h"
#include "text/template/values/dict.h"
#include "text/template/values/heap.h"

static int sign_of_difference(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int order_numbers(struct value a, struct value b)
{
    if (value_is_whole(a) && value_is_whole(b))
        return sign_of_difference(a.integer, b.integer);
    /* A long double holds any 64-bit integer exactly. */
    const long double x = value_is_whole(a) ? (long double)a.integer : a.real;
    const long double y = value_is_whole(b) ? (long double)b.integer : b.real;
    return isunordered(x, y) ? COMPARE_UNORDERED : (x > y) - (x < y);
}

/* UTF-8 sorts as its code points do. */
static int order_strings(struct render *render, struct value a, struct value b)
{
    const size_t common = tenon_min(a.length, b.length);
    if (!render_spend(render, 1 + common / BYTES_PER_STEP))
        return 0;
    const int order = memcmp(a.bytes, b.bytes, common);
    return order != 0 ? sign_of_difference(order, 0) : sign_of_difference(a.length, b.length);
}

static int order_items(struct render *render, struct value a, struct value b, value_comparison *comparison)
{
    if (!render_enter(render))
        return 0;
    int order = 0;
    for (uint32_t i = 0; order == 0 && i < a.length && i < b.length && render_spend(render, 1); i++)
        order = comparison(render, a.items[i], b.items[i]);
    render_leave(render);
    return order != 0 ? order : sign_of_difference(a.length, b.length);
}

static int differ(struct render *render, struct value a, struct value b)
{
    return !compare_equal(render, a, b);
}

int compare_rising(struct render *render, struct value a, struct value b)
{
    return compare_equal(render, a, b) ? 0 : compare_order(render, a, b);
}

static bool dicts_equal(struct render *render, struct value a, struct value b)
{
    if (!render_enter(render))
        return false;
    bool equal = true;
    for (uint32_t i = 0; equal && i < a.length && render_spend(render, 1); i++)
        equal = compare_equal(render, dict_value(a, i), dict_get(render, b, dict_key(a, i)));
    render_leave(render);
    return equal;
}

bool compare_identical(struct value a, struct value b)
{
    return a.kind == b.kind && a.length == b.length && a.integer == b.integer && a.block == b.block;
}

bool compare_equal(struct render *render, struct value a, struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return order_numbers(a, b) == 0;
    if (a.kind != b.kind)
        return false;
    if (a.kind == VALUE_UNDEFINED || compare_identical(a, b))
        return true;
    if (a.length != b.length)
        return false;
    if (a.kind == VALUE_STRING)
        return order_strings(render, a, b) == 0;
    if (a.kind == VALUE_DICT)
        return dicts_equal(render, a, b);
    return (value_is_sequence(a) || a.kind == VALUE_VIEW) && order_items(render, a, b, differ) == 0;
}

int compare_order(struct render *render, struct value a, struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return order_numbers(a, b);
    if (a.kind == b.kind && a.kind == VALUE_STRING)
        return order_strings(render, a, b);
    if (a.kind == b.kind && (a.kind == VALUE_LIST || a.kind == VALUE_TUPLE))
        return order_items(render, a, b, compare_rising);
    if (a.kind == VALUE_UNDEFINED || b.kind == VALUE_UNDEFINED)
        value_refuse(render, a.kind == VALUE_UNDEFINED ? a : b, "something to compare");
    render_fail(render, TENON_ERR_INVALID, "%s and %s have no order", value_type_name(a), value_type_name(b));
    return 0;
}

int compare_keys(struct render *render, struct value a, struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return order_numbers(a, b);
    if (a.kind != b.kind)
        return sign_of_difference(a.kind, b.kind);
    if (a.kind == VALUE_UNDEFINED)
        return 0;
    if (a.length != b.length)
        return sign_of_difference(a.length, b.length);
    if (a.kind == VALUE_STRING)
        return order_strings(render, a, b);
    return value_is_sequence(a) ? order_items(render, a, b, compare_keys) : sign_of_difference(a.integer, b.integer);
}

uint32_t *compare_sort(struct render *render, const struct value *keys, uint32_t count, size_t stride,
                       value_comparison *comparison)
{
    uint32_t *from = heap_indices(render, 2 * (uint64_t)count);
    if (!from)
        return NULL;
    uint32_t *to = from + count;
    for (uint32_t i = 0; i < count; i++)
        from[i] = i;

    for (uint32_t width = 1; width < count; width *= 2) {
        if (!render_spend(render, 2 * (uint64_t)count))
            return NULL;
        for (uint32_t start = 0; start < count; start += 2 * width) {
            const uint32_t middle = (uint32_t)tenon_min(start + width, count);
            const uint32_t end = (uint32_t)tenon_min(middle + width, count);
            for (uint32_t left = start, right = middle, i = start; i < end; i++) {
                const bool take_right = left == middle || (right < end && comparison(render, keys[from[right] * stride],
                                                                                     keys[from[left] * stride]) < 0);
                to[i] = take_right ? from[right++] : from[left++];
            }
        }
        uint32_t *merged = to;
        to = from;
        from = merged;
    }
    return from;
}
