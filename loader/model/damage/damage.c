#include "model/damage/damage.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "model/damage/blanks.h"
#include "model/damage/zeros.h"
#include "model/rows.h"
#include "model/source.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/finite.h"
#include "sdk/types/types.h"

/* Both screens read a piece while it is in the first cache. */
#define SCREENED_BYTES (UINT64_C(16) << 10)
#define WINDOW_BYTES (UINT64_C(4) << 20)

/* A tensor up to this size stays mapped for whoever reads it next. */
#define KEPT_BYTES (UINT64_C(16) << 20)

#define REMEDY_NUMBERS                                                                                                 \
    "download the file again; if its checksum is right, the fine-tune, merge or conversion that made it failed"
#define REMEDY_ZEROS                                                                                                   \
    "finish the download, or download or convert the model again; if the zeros are meant, allow them (--allow-zeros)"

struct search {
    struct store *store;
    const struct damage_listener *listener;
    uint32_t suspicions;
    const char *name; /* of the tensor that is made from the one being searched, or NULL */
    tenon_fault *fault;
};

uint32_t damage_screen(const tenon_type *type, const void *rows, uint64_t bytes)
{
    const uint64_t piece_bytes = tenon_round_up(SCREENED_BYTES, type->block_bytes);
    uint32_t suspicions = 0;
    for (uint64_t done = 0; done < bytes; done += piece_bytes) {
        const char *piece = (const char *)rows + done;
        const uint64_t count = tenon_min(piece_bytes, bytes - done);
        suspicions |= tenon_blocks_are_finite(type, piece, count / type->block_bytes) ? 0 : SUSPECT_NUMBERS;
        suspicions |= zeros_suspected(piece, count) ? SUSPECT_ZEROS : 0;
    }
    return suspicions;
}

void damage_allow_zeros(tenon_source *source)
{
    store_of(source)->allows_zeros = true;
}

/* The cause so far says what the tensor has. */
static tenon_status report(const struct search *search, struct damage *damage, const char *path)
{
    const tenon_fault said = damage->fault;
    const char *name = damage->tensor->name;
    if (search->name && strcmp(search->name, name) != 0)
        tenon_fault_set(&damage->fault, said.code, said.remedy, "the tensor %.200s (%.200s) in %s %s", name,
                        search->name, path, said.cause);
    else
        tenon_fault_set(&damage->fault, said.code, said.remedy, "the tensor %.200s in %s %s", name, path, said.cause);
    return search->listener->found(search->listener->user, damage, search->fault);
}

static tenon_status report_flaws(const struct search *search, const tenon_tensor *tensor, const char *path,
                                 const tenon_flaws *flaws)
{
    struct damage damage = {.kind = DAMAGE_NUMBERS, .tensor = tensor, .count = flaws->nan + flaws->infinite};
    if (damage.count == 0)
        return TENON_OK;
    char kinds[96];
    if (flaws->nan > 0 && flaws->infinite > 0)
        snprintf(kinds, sizeof kinds, "NaN (%" PRIu64 ") or infinite (%" PRIu64 ")", flaws->nan, flaws->infinite);
    else
        snprintf(kinds, sizeof kinds, "%s", flaws->nan > 0 ? "NaN" : "infinite");
    const uint32_t block_weights = tensor->type->block_weights;
    tenon_fault_set(&damage.fault, TENON_ERR_DAMAGED, REMEDY_NUMBERS,
                    "is not finite: %" PRIu64 " of its %" PRIu64 " %s %s %s, first in row %" PRIu64, damage.count,
                    flaws->examined, block_weights > 1 ? "block scales" : "weights", damage.count == 1 ? "is" : "are",
                    kinds, flaws->first / (tenon_shape_width(&tensor->shape) / block_weights));
    return report(search, &damage, path);
}

static tenon_status report_zeros(const struct search *search, const struct stored_tensor *stored,
                                 const struct zeros *zeros)
{
    const tenon_tensor *tensor = &stored->tensor;
    const uint64_t bytes = stored_tensor_bytes(stored);
    const uint64_t rows = tenon_shape_rows(&tensor->shape);
    uint64_t blank_bytes = 0;
    if (zeros->holes == 0)
        TENON_TRY(blanks_judge(search->store, stored, &blank_bytes, search->fault));

    struct damage damage = {0};
    if (zeros->holes > 0) {
        damage = (struct damage){.kind = DAMAGE_HOLES, .tensor = tensor, .count = zeros->hole_bytes};
        tenon_fault_set(&damage.fault, TENON_ERR_DAMAGED, REMEDY_ZEROS,
                        "is incomplete: %" PRIu64 " of its %" PRIu64 " bytes, from byte %" PRIu64 " of the file, are "
                        "zeros that were never written, as an unfinished download or conversion leaves them",
                        damage.count, bytes, zeros->first_hole);
    } else if (blank_bytes > 0 && !stored->is_meant_blank) {
        damage = (struct damage){.kind = DAMAGE_BLANK, .tensor = tensor, .count = blank_bytes};
        tenon_fault_set(&damage.fault, TENON_ERR_DAMAGED, REMEDY_ZEROS,
                        "is %s zeros (%" PRIu64 " of %" PRIu64 " bytes): it was never written in full, as after an "
                        "unfinished download or conversion",
                        blank_bytes == bytes ? "all" : "largely", blank_bytes, bytes);
    } else if (zeros->rows > 0 && !tenon_ends_with(tensor->name, "bias") && !strstr(tensor->name, ".lora_")) {
        const uint64_t zero_rows = tenon_min(zeros->rows, rows);
        damage = (struct damage){.kind = DAMAGE_MEANT_ZEROS, .tensor = tensor, .count = zero_rows};
        tenon_fault_set(&damage.fault, TENON_OK, "nothing, if the model was pruned or padded",
                        "has only zeros in %" PRIu64 " of its %" PRIu64 " rows", zero_rows, rows);
    }
    return damage.count > 0 ? report(search, &damage, stored->file->path) : TENON_OK;
}

static tenon_status search_stored(const struct search *search, const struct stored_tensor *stored)
{
    const tenon_type *type = stored->tensor.type;
    const uint64_t bytes = stored_tensor_bytes(stored);
    const uint64_t window = tenon_round_up(WINDOW_BYTES, type->block_bytes);
    const struct damage_listener *listener = search->listener;
    tenon_flaws flaws = {0};
    struct zeros zeros = {0};
    for (uint64_t done = 0; done < bytes; done += window) {
        const uint64_t count = tenon_min(window, bytes - done);
        if (search->suspicions & SUSPECT_NUMBERS)
            tenon_count_flaws(type, (const char *)stored->tensor.data + done, count / type->block_bytes, &flaws);
        if (search->suspicions & SUSPECT_ZEROS)
            zeros_search(stored, done + count, &zeros);
        tenon_mapping_release(&stored->file->mapping, stored->offset + done, count);
        if (listener->advance)
            TENON_TRY(listener->advance(listener->user, count, search->fault));
    }
    tenon_status status = report_flaws(search, &stored->tensor, stored->file->path, &flaws);
    if (status == TENON_OK && (search->suspicions & SUSPECT_ZEROS))
        status = report_zeros(search, stored, &zeros);
    tenon_mapping_release(&stored->file->mapping, stored->offset, bytes);
    return status;
}

/* Searches the tensors of the files that `tensor` is, or is made from. */
static tenon_status search_origins(struct search search, const tenon_tensor *tensor)
{
    for (uint32_t i = 0; i < tensor->input_count; i++)
        TENON_TRY(search_origins(search, tensor->inputs[i]));
    struct stored_tensor *stored = store_tensor_holding(search.store, tensor->data);
    if (stored && stored->has_sound_zeros)
        search.suspicions &= ~(uint32_t)SUSPECT_ZEROS;
    if (!stored || !stored->tensor.type || search.suspicions == 0)
        return TENON_OK;
    TENON_TRY(search_stored(&search, stored));
    stored->has_sound_zeros |= (search.suspicions & SUSPECT_ZEROS) != 0;
    return TENON_OK;
}

/* Searches the numbers as the plugin makes them. */
static tenon_status search_made(const struct search *search, const tenon_tensor *tensor)
{
    const uint64_t row_bytes = tenon_max(tenon_row_bytes(tensor), 1);
    const uint64_t rows = tenon_shape_elements(&tensor->shape) > 0 ? tenon_shape_rows(&tensor->shape) : 0;
    const uint64_t window_rows = tenon_min(tenon_divide_up(WINDOW_BYTES, row_bytes), rows);
    void *window = tenon_allocate(window_rows, row_bytes);
    tenon_status status = window ? TENON_OK : tenon_fail_memory(search->fault, tensor->name);
    const struct damage_listener *listener = search->listener;
    tenon_flaws flaws = {0};
    for (uint64_t first = 0; first < rows && status == TENON_OK; first += window_rows) {
        const uint64_t count = tenon_min(window_rows, rows - first);
        status = tenon_read_rows(tensor, first, count, window, search->fault);
        if (status == TENON_OK)
            tenon_count_flaws(tensor->type, window, count * row_bytes / tensor->type->block_bytes, &flaws);
        rows_release(&search->store->source, tensor);
        if (status == TENON_OK && listener->advance)
            status = listener->advance(listener->user, 0, search->fault);
    }
    tenon_free(window);
    TENON_TRY(status);
    return report_flaws(search, tensor, source_path(&search->store->source), &flaws);
}

/* Zeros that seem meant get one notice for the model, unless they are the rows of unused tokens. */
static tenon_status refuse(void *user, const struct damage *damage, tenon_fault *fault)
{
    struct store *store = user;
    if (damage->kind != DAMAGE_MEANT_ZEROS) {
        *fault = damage->fault;
        return fault->code;
    }
    if (!store->zeros_were_mentioned && blanks_is_in_layer(damage->tensor->name)) {
        tenon_notice(store->source.core, "%s, as if it was pruned; `tenon check` lists all such", damage->fault.cause);
        store->zeros_were_mentioned = true;
    }
    return TENON_OK;
}

tenon_status damage_judge(const tenon_source *source, const tenon_tensor *tensor, uint32_t suspicions,
                          tenon_fault *fault)
{
    struct store *store = store_of(source);
    if (store->allows_zeros)
        suspicions &= ~(uint32_t)SUSPECT_ZEROS;
    if (suspicions == 0)
        return TENON_OK;
    const struct damage_listener listener = {.found = refuse, .user = store};
    const struct search search = {store, &listener, suspicions, tensor->name, fault};
    TENON_TRY(search_origins(search, tensor));
    if (!(suspicions & SUSPECT_NUMBERS))
        return TENON_OK;
    TENON_TRY(search_made(&search, tensor));
    return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_NUMBERS,
                      "the tensor %.200s in %s has numbers that are not finite in single precision", tensor->name,
                      source_path(source));
}

tenon_status damage_vet_origins(const tenon_source *source, const tenon_tensor *tensor, tenon_fault *fault)
{
    for (uint32_t i = 0; i < tensor->input_count; i++)
        TENON_TRY(damage_vet_origins(source, tensor->inputs[i], fault));
    const struct damage_listener listener = {.found = refuse, .user = store_of(source)};
    if (!tensor->data && tensor->input_count > 0 && tenon_type_is_integer(tensor->inputs[0]->type))
        return damage_search_packed(source, tensor, &listener, fault);

    const uint64_t bytes = tensor->data ? tenon_tensor_bytes(tensor) : 0;
    const uint64_t window = tenon_round_up(WINDOW_BYTES, tensor->type->block_bytes);
    uint32_t suspicions = 0;
    for (uint64_t done = 0; done < bytes; done += window) {
        const char *start = (const char *)tensor->data + done;
        suspicions |= damage_screen(tensor->type, start, tenon_min(window, bytes - done));
        if (bytes > KEPT_BYTES)
            source_release_pages(source, start, tenon_min(window, bytes - done));
    }
    return damage_judge(source, tensor, suspicions, fault);
}

tenon_status damage_vet_row(const tenon_source *source, const tenon_tensor *tensor, uint64_t row, const void *copy,
                            tenon_fault *fault)
{
    const uint64_t row_bytes = tenon_row_bytes(tensor);
    uint32_t suspicions = damage_screen(tensor->type, copy, row_bytes);
    struct store *store = store_of(source);
    const struct stored_tensor *stored = suspicions == SUSPECT_ZEROS ? store_tensor_holding(store, tensor->data) : NULL;
    if (stored && stored->tensor.data == tensor->data && stored->tensor.type == tensor->type &&
        (row + 1) * row_bytes <= stored_tensor_bytes(stored) && !stored->has_sound_zeros && !store->allows_zeros) {
        struct zeros zeros = {.searched = row * row_bytes};
        zeros_search(stored, (row + 1) * row_bytes, &zeros);
        if (zeros.holes == 0 && 2 * zeros.rows < tenon_shape_rows(&tensor->shape))
            suspicions = 0;
        tenon_mapping_release(&stored->file->mapping, stored->offset, stored_tensor_bytes(stored));
    }
    return damage_judge(source, tensor, suspicions, fault);
}

tenon_status damage_search_files(const tenon_source *source, const struct damage_listener *listener, tenon_fault *fault)
{
    struct store *store = store_of(source);
    const uint32_t suspicions = store->allows_zeros ? SUSPECT_NUMBERS : SUSPECT_NUMBERS | SUSPECT_ZEROS;
    const struct search search = {store, listener, suspicions, NULL, fault};
    for (uint64_t f = 0; f < names_count(&store->files); f++) {
        const struct stored_file *file = names_at(&store->files, f)->value;
        for (uint64_t t = 0; t < file->tensor_count; t++) {
            if (file->tensors[t]->tensor.type)
                TENON_TRY(search_stored(&search, file->tensors[t]));
        }
    }
    return TENON_OK;
}

uint64_t damage_search_bytes(const tenon_source *source)
{
    const struct store *store = store_of(source);
    uint64_t bytes = 0;
    for (uint64_t f = 0; f < names_count(&store->files); f++) {
        const struct stored_file *file = names_at(&store->files, f)->value;
        for (uint64_t t = 0; t < file->tensor_count; t++)
            bytes += file->tensors[t]->tensor.type ? stored_tensor_bytes(file->tensors[t]) : 0;
    }
    return bytes;
}

static bool is_packed(const struct store *store, const tenon_tensor *tensor)
{
    const struct stored_tensor *stored = store_tensor_holding(store, tensor->data);
    bool packed = stored && stored->tensor.type && tenon_type_is_integer(stored->tensor.type);
    for (uint32_t i = 0; i < tensor->input_count && !packed; i++)
        packed = is_packed(store, tensor->inputs[i]);
    return packed;
}

tenon_status damage_search_packed(const tenon_source *source, const tenon_tensor *tensor,
                                  const struct damage_listener *listener, tenon_fault *fault)
{
    const struct search search = {store_of(source), listener, SUSPECT_NUMBERS, NULL, fault};
    if (tenon_type_is_integer(tensor->type) || !is_packed(search.store, tensor))
        return TENON_OK;
    return search_made(&search, tensor);
}
