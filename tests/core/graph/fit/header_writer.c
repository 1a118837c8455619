#include "core/graph/fit/header_writer.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"
#include "support/texts.h"

#define ALIGNMENT 32

/* A tensor's entry ends with its offset, which the writer would take from data that it does not have here. */
void declare(struct header *header, const char *name, const char *type_name, tenon_shape shape)
{
    const tenon_type *type = tenon_type_by_name(type_name);
    gguf_add_tensor(&header->writer, format_text("%s.weight", name), type->id, &shape, NULL, 0);
    const tenon_bytes *entries = &header->writer.tensors;
    memcpy(entries->data + entries->length - sizeof header->data_bytes, &header->data_bytes, sizeof header->data_bytes);
    header->data_bytes += tenon_round_up(tenon_type_bytes(type, tenon_shape_elements(&shape)), ALIGNMENT);
}

const char *save_header(struct header *header, const char *relative)
{
    const uint64_t hole_bytes = header->data_bytes - header->writer.data.length;
    const char *path = gguf_save(&header->writer, relative);
    struct stat file;
    cr_assert_eq(stat(path, &file), 0);
    cr_assert_eq(truncate(path, file.st_size + (off_t)hole_bytes), 0);
    return path;
}
