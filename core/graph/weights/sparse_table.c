#include "graph/weights/sparse_table.h"

#include "model/damage/damage.h"
#include "model/source.h"
#include "sdk/os/pages.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

/* Rows of earlier steps are dropped once they take this much. */
#define MOST_STALE_BYTES (UINT64_C(4) << 20)
#define USUAL_PAGE_BYTES 4096

bool sparse_table_open(struct sparse_table *table, tenon_weight *weight, const tenon_source *source,
                       const tenon_tensor *tensor)
{
    table->source = source;
    table->tensor = tensor;
    if (!source_open_reader(source, weight->mapped, &table->reader, &table->offset))
        return false;
    table->bytes = tenon_type_bytes(weight->type, tenon_shape_elements(&weight->shape));
    table->row_bytes = table->bytes / weight->shape.dims[0];
    table->rows = tenon_map_sparse_pages(table->bytes);
    if (!table->rows) {
        tenon_reader_close(&table->reader);
        return false;
    }
    weight->mapped = table->rows;
    return true;
}

tenon_status sparse_table_fetch(struct sparse_table *table, const int32_t *ids, uint32_t count, tenon_fault *fault)
{
    if (table->touched_bytes > MOST_STALE_BYTES) {
        tenon_clear_pages(table->rows, table->bytes);
        table->touched_bytes = 0;
    }
    table->touched_bytes += count * (table->row_bytes + USUAL_PAGE_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t start = (uint64_t)ids[i] * table->row_bytes;
        TENON_TRY(
            tenon_reader_read(&table->reader, table->offset + start, table->rows + start, table->row_bytes, fault));
        TENON_TRY(damage_vet_row(table->source, table->tensor, (uint64_t)ids[i], table->rows + start, fault));
    }
    return TENON_OK;
}

void sparse_table_close(struct sparse_table *table)
{
    tenon_unmap_pages(table->rows, table->bytes);
    tenon_reader_close(&table->reader);
}
