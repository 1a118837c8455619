/* The functions through which plugins read and change a store. They trust nothing that they are handed. */
#ifndef TENON_LOADER_MODEL_SOURCE_API_H
#define TENON_LOADER_MODEL_SOURCE_API_H

#include <tenon/plugin/source.h>

extern const tenon_source_api source_api;

#endif
