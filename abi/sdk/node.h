/* Reading nodes, for backends and for an architecture's own operations. */
#ifndef TENON_SDK_NODE_H
#define TENON_SDK_NODE_H

#include <tenon/plugin/node.h>

/* NULL if the node has no attribute of that name. */
const tenon_attribute *tenon_find_attribute(const tenon_node *node, const char *name);

/* The attribute's number, or 0 if it is absent. */
double tenon_attribute_of(const tenon_node *node, const char *name);

#endif
