/* A table that the tokens index, with only its latest rows in memory.
 *
 * Reading a row from the file's mapping makes up to 2 MiB around it resident, so one prompt could bring in the whole
 * table. The backend borrows empty pages of the table's size instead, and each step's rows are read into their places.
 */
#ifndef TENON_CORE_GRAPH_WEIGHTS_SPARSE_TABLE_H
#define TENON_CORE_GRAPH_WEIGHTS_SPARSE_TABLE_H

#include <tenon/plugin/segment.h>
#include <tenon/plugin/source.h>

#include "sdk/os/mapping.h"

struct sparse_table {
    const tenon_source *source;
    const tenon_tensor *tensor;
    char *rows;
    uint64_t bytes;
    uint64_t row_bytes;
    uint64_t touched_bytes;
    tenon_reader reader;
    uint64_t offset;  /* in the file */
    uint32_t outputs; /* a bit for each that needs it */
    struct sparse_table *next;
};

/* Points a borrowed weight at the table. False if the system refuses, which leaves it the mapping. */
bool sparse_table_open(struct sparse_table *table, tenon_weight *weight, const tenon_source *source,
                       const tenon_tensor *tensor);

/* No step may be running. The ids are in range. Refuses a damaged row. */
tenon_status sparse_table_fetch(struct sparse_table *table, const int32_t *ids, uint32_t count, tenon_fault *fault);

void sparse_table_close(struct sparse_table *table);

#endif
