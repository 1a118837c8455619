/* Attributes, items and slices. What is missing is undefined; looking inside the undefined fails the render. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_ACCESS_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_ACCESS_H

#include "text/template/render.h"

/* `a.b` prefers an attribute and `a[b]` an item, but each falls back on the other. */
struct value access_attribute(struct render *render, struct value subject, struct value name);
struct value access_item(struct render *render, struct value subject, struct value key);

/* A method or property, and never an item; absent if there is none. */
struct value access_member(struct render *render, struct value subject, struct value name);

/* Follows a path such as "function.name" or "0.id". One that is not given leads to `subject` itself. */
struct value access_path(struct render *render, struct value subject, struct value path);

/* The same, but `fallback`, if it is given, stands in for each undefined step. */
struct value access_path_or(struct render *render, struct value subject, struct value path, struct value fallback);

struct value access_slice(struct render *render, struct value subject, struct value start, struct value stop,
                          struct value step);

#endif
