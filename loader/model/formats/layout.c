#include "model/formats/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/damage/tolerance.h"
#include "model/limits.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"

struct extent {
    uint64_t start;
    uint64_t end;
    struct stored_tensor *stored;
};

tenon_status layout_fail_short(const struct stored_file *file, uint64_t needed, const char *what, tenon_fault *fault)
{
    return tenon_fail(fault, TENON_ERR_DAMAGED,
                      "finish the download or start it again; if the file was published in pieces, join them with cat",
                      "%s is incomplete, like an unfinished download: it has %" PRIu64
                      " bytes but needs at least %" PRIu64 ", and ends %s",
                      file->path, file->mapping.bytes, needed, what);
}

static tenon_status measure_extent(struct stored_tensor *stored, struct extent *extent, tenon_fault *fault)
{
    const tenon_tensor *tensor = &stored->tensor;
    uint64_t bytes = tenon_max(stored->room, tenon_shape_elements(&tensor->shape) > 0);
    if (tensor->type && tensor_measure(tensor, tensor->type, &bytes, fault) != TENON_OK) {
        tenon_fault_locate(fault, "%s", stored->file->path);
        return fault->code;
    }
    *extent = (struct extent){stored->offset, tenon_sum(stored->offset, bytes), stored};
    if (extent->end > INT64_MAX || tenon_shape_elements(&tensor->shape) > INT64_MAX)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_DOWNLOAD,
                          "%s is damaged: the tensor %s, with the shape %s at byte %" PRIu64 ", fits in no file",
                          stored->file->path, tensor->name, tenon_shape_print(&tensor->shape).text, stored->offset);
    return TENON_OK;
}

/* Empty tensors come before the one that shares their start. */
static int compare_extents(const void *first, const void *second)
{
    const struct extent *a = first;
    const struct extent *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static tenon_status check_apart(struct store *store, const struct extent *before, const struct extent *after,
                                tenon_fault *fault)
{
    if (before->end <= after->start)
        return TENON_OK;
    const char *name = before->stored->tensor.name;
    tenon_fault_set(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                    "%s is damaged: the tensors %s (bytes %" PRIu64 " to %" PRIu64 ") and %s (from byte %" PRIu64
                    ") overlap, so a shape, a type or an offset is wrong",
                    before->stored->file->path, name, before->start, before->end, after->stored->tensor.name,
                    after->start);
    return source_tolerate_loss(&store->source, (struct finding){"layout", name, 1, fault});
}

static tenon_status check_length(struct store *store, const struct stored_file *file, const struct extent *extents,
                                 uint64_t count, tenon_fault *fault)
{
    const char *first = NULL;
    uint64_t lost = 0;
    uint64_t needed = 0;
    for (uint64_t index = 0; index < count; index++) {
        needed = tenon_max(needed, extents[index].end);
        if (extents[index].end > file->mapping.bytes && lost++ == 0)
            first = extents[index].stored->tensor.name;
    }
    if (lost == 0)
        return TENON_OK;
    char what[MOST_NAME_BYTES + 96];
    snprintf(what, sizeof what, "before its last tensor does: %" PRIu64 " of %" PRIu64 " are cut off, from %s on", lost,
             count, first);
    layout_fail_short(file, needed, what, fault);
    return source_tolerate_loss(&store->source, (struct finding){"truncated", first, lost, fault});
}

static tenon_status check_extents(struct store *store, struct stored_file *file, struct extent *extents, uint64_t count,
                                  tenon_fault *fault)
{
    qsort(extents, count, sizeof *extents, compare_extents);
    for (uint64_t index = 1; index < count; index++)
        TENON_TRY(check_apart(store, &extents[index - 1], &extents[index], fault));
    TENON_TRY(check_length(store, file, extents, count, fault));

    /* A tensor that was tolerated, though it runs into the next or beyond the end, gets no bytes. */
    for (uint64_t index = 0; index < count; index++) {
        struct stored_tensor *stored = extents[index].stored;
        const uint64_t next = tenon_min(index + 1 < count ? extents[index + 1].start : UINT64_MAX, file->mapping.bytes);
        if (extents[index].end > next)
            continue;
        stored->tensor.data = file->mapping.data + stored->offset;
        stored->room = next - stored->offset;
        file->tensors[file->tensor_count++] = stored;
    }
    return TENON_OK;
}

static tenon_status place_tensors(struct store *store, struct stored_file *file, struct stored_tensor *tensors,
                                  uint64_t count, tenon_fault *fault)
{
    struct extent *extents = tenon_allocate(count, sizeof *extents);
    if (!extents)
        return tenon_fail_memory(fault, "a model's tensors");
    tenon_status status = TENON_OK;
    for (uint64_t index = 0; index < count && status == TENON_OK; index++)
        status = measure_extent(&tensors[index], &extents[index], fault);
    if (status == TENON_OK)
        status = check_extents(store, file, extents, count, fault);
    tenon_free(extents);
    return status;
}

tenon_status layout_add_tensors(struct store *store, struct stored_file *file, struct stored_tensor *tensors,
                                uint64_t count, tenon_fault *fault)
{
    if (names_count(&store->tensors) + count > MOST_TENSORS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller model",
                          "%s brings the model to %" PRIu64 " tensors, and the limit is %" PRIu64, file->path,
                          names_count(&store->tensors) + count, MOST_TENSORS);
    for (uint64_t index = 0; index < count; index++) {
        struct stored_tensor *stored = &tensors[index];
        const struct stored_tensor *earlier = store_tensor(store, stored->tensor.name);
        if (earlier) {
            tenon_fault_set(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                            "the tensor %s is duplicated: it is in %s, and again in %s", stored->tensor.name,
                            earlier->file->path, earlier->file == file ? "the same file" : file->path);
            TENON_TRY(source_tolerate(&store->source, (struct finding){"duplicate", stored->tensor.name, 1, fault}));
        }
        stored->tensor.size = sizeof stored->tensor;
        stored->file = file;
        TENON_TRY(store_put_tensor(store, stored, fault));
    }
    file->tensors = tenon_arena_allocate(&store->arena, count, sizeof *file->tensors);
    file->tensor_count = 0;
    if (!file->tensors)
        return tenon_fail_memory(fault, "a model's tensors");
    return place_tensors(store, file, tensors, count, fault);
}
