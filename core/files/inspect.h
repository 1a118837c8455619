/* Describing a model from its headers. */
#ifndef TENON_CORE_FILES_INSPECT_H
#define TENON_CORE_FILES_INSPECT_H

#include <jansson.h>

#include <tenon/plugin/source.h>

/* The report of tenon_inspect(), in <tenon/files.h>. Bytes that are not UTF-8 become U+FFFD, and numbers that
 * JSON lacks become the strings "nan", "inf" and "-inf". NULL if memory is short. */
json_t *inspect_source(tenon_source *source);

#endif
