#include "sdk/arch/drafts.h"

#include <inttypes.h>

#include "sdk/arch/keys.h"
#include "sdk/arch/names.h"
#include "sdk/arch/recipes.h"
#include "sdk/shape.h"

void tenon_require_model_width(tenon_graph *g, tenon_value table, uint32_t width)
{
    const tenon_operand *operand = g->api->describe(g, table);
    if (operand && tenon_shape_width(&operand->shape) != width)
        tenon_refuse(g->source, TENON_ERR_INVALID, "use the draft that was published with this model",
                     "the draft is for a model of width %u, but this one has a width of %" PRIu64, width,
                     tenon_shape_width(&operand->shape));
}

static float unchanged(float number)
{
    return number;
}

void tenon_split_joining(tenon_source *source, const char *stem)
{
    const tenon_name name = tenon_print_name("%s.weight", stem);
    const tenon_tensor *whole = tenon_find_tensor(source, name.text);
    if (!whole)
        return;
    const uint64_t half = tenon_shape_width(&whole->shape) / 2;
    if (half % whole->type->block_weights != 0) { /* the cut would go through a block */
        tenon_change_numbers(source, name.text, whole, unchanged);
        whole = tenon_find_tensor(source, name.text);
    }
    tenon_order order = {.length = 2 * half, .counts = {1, 1, half}, .strides = {0, 0, 1}};
    tenon_pick_columns(source, tenon_print_name("%s.first.weight", stem).text, whole, &order);
    order.start = half;
    tenon_pick_columns(source, tenon_print_name("%s.second.weight", stem).text, whole, &order);
    source->api->remove_tensor(source, name.text);
}

tenon_joining tenon_load_joining(const tenon_part *part, const char *stem, uint64_t outputs, uint64_t half)
{
    tenon_joining joining;
    joining.first = tenon_load_linear(part, tenon_print_name("%s.first", stem).text, outputs, half);
    joining.second = tenon_load_linear(part, tenon_print_name("%s.second", stem).text, outputs, half);
    return joining;
}

tenon_value tenon_join(tenon_graph *g, const tenon_joining *joining, tenon_value first, tenon_value second)
{
    const tenon_value start = tenon_matmul(g, first, joining->first);
    return tenon_add(g, start, tenon_matmul(g, second, joining->second));
}
