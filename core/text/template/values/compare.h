/* Equality, order and sorting. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_COMPARE_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_COMPARE_H

#include "text/template/render.h"

#define COMPARE_UNORDERED 2 /* because of a NaN */

/* -1, 0 or 1. */
typedef int value_comparison(struct render *render, struct value a, struct value b);

bool compare_equal(struct render *render, struct value a, struct value b);
bool compare_identical(struct value a, struct value b);

/* Python's order, or COMPARE_UNORDERED. Types that have none fail the render. */
int compare_order(struct render *render, struct value a, struct value b);

/* The same, but equal values need no order, as in sorting. */
int compare_rising(struct render *render, struct value a, struct value b);

/* Some order among all values, in which equal keys of a dict compare equal. */
int compare_keys(struct render *render, struct value a, struct value b);

/* The numbers of `count` keys, which lie `stride` apart, in stable rising order. NULL on failure. */
uint32_t *compare_sort(struct render *render, const struct value *keys, uint32_t count, size_t stride,
                       value_comparison *comparison);

#endif
