#include "sdk/node.h"

#include <string.h>

const tenon_attribute *tenon_find_attribute(const tenon_node *node, const char *name)
{
    for (uint32_t i = 0; i < node->attribute_count; i++) {
        if (strcmp(node->attributes[i].name, name) == 0)
            return &node->attributes[i];
    }
    return NULL;
}

double tenon_attribute_of(const tenon_node *node, const char *name)
{
    const tenon_attribute *attribute = tenon_find_attribute(node, name);
    return attribute ? attribute->number : 0;
}
