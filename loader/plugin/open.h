/* Loading a plugin and checking its tables. */
#ifndef TENON_LOADER_PLUGIN_OPEN_H
#define TENON_LOADER_PLUGIN_OPEN_H

#include "plugin/search.h"

/* Copies in this release's layout. Those that a plugin's kind doesn't have are all zero. */
struct tables {
    tenon_arch arch;
    tenon_tokenizer tokenizer;
    tenon_parser parser;
    tenon_backend backend;
    table_finder *find;
};

/* Whether an earlier plugin of the same kind and name is usable, and so hides this one. `why` then says which. */
bool plugin_is_hidden(const struct plugin *plugin, tenon_fault *why);

/* Loads a plugin, hidden or not, or says why it cannot be used. Loading it again costs little. */
tenon_status plugin_open(const struct plugin *plugin, struct tables *tables, tenon_fault *why);

#endif
