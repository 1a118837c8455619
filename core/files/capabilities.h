/* What a model offers, as far as its keys, its tensors' names and its template tell. */
#ifndef TENON_CORE_FILES_CAPABILITIES_H
#define TENON_CORE_FILES_CAPABILITIES_H

#include <jansson.h>

#include <tenon/plugin/source.h>

/* The list of <tenon/files.h>, for a source that no plugin has translated. NULL if memory is short. */
json_t *list_capabilities(const tenon_source *source);

#endif
