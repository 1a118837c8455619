/* The keys that llama.cpp needs of any model, and that a translated source has in another form or not at all. */
#ifndef TENON_CORE_FILES_WRITE_DIALECT_H
#define TENON_CORE_FILES_WRITE_DIALECT_H

#include <tenon/plugin/source.h>

tenon_status dialect_complete_keys(tenon_source *source, tenon_fault *fault);

#endif
