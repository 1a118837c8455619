#include "model/formats/identify.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/store.h"
#include "sdk/checked.h"
#include "sdk/types/blocks.h"
#include "sdk/utf8.h"

/* How much of a file is examined, and how much of a text is quoted. */
#define EXAMINED_BYTES 512
#define QUOTED_BYTES 160

/* A header of 16 zeros is no format's. */
#define TELLING_ZEROS 16

#define REMEDY_OTHER_FORMAT "download the model as GGUF or as a safetensors folder"
#define REMEDY_UNPACK "unpack it, and give the model that is inside"

struct signature {
    size_t offset;
    const char *bytes;
    const char *what;
    const char *remedy;
};

static const struct signature signatures[] = {
    {0, "GGUF", "a GGUF file under another name", "give the file itself as the model, with a name that ends in .gguf"},
    {0, "lmgg", "in the old GGML format, which predates GGUF", REMEDY_OTHER_FORMAT},
    {0, "fmgg", "in the old GGML format (GGMF), which predates GGUF", REMEDY_OTHER_FORMAT},
    {0, "tjgg", "in the old GGML format (GGJT), which predates GGUF", REMEDY_OTHER_FORMAT},
    {0, "algg", "a LoRA adapter in the old GGML format (GGLA), which predates GGUF", REMEDY_OTHER_FORMAT},
    {0, "FUGG", "a big-endian GGUF file", "download the little-endian file"},
    {0, "PK\x03\x04", "a zip archive, such as a PyTorch checkpoint (a pickle, which tenon never runs)",
     "unpack it if it holds a model, or " REMEDY_OTHER_FORMAT},
    {0, "\x80\x02", "a Python pickle, such as an old PyTorch checkpoint", REMEDY_OTHER_FORMAT},
    {0, "\x80\x03", "a Python pickle", REMEDY_OTHER_FORMAT},
    {0, "\x80\x04", "a Python pickle", REMEDY_OTHER_FORMAT},
    {0, "\x80\x05", "a Python pickle", REMEDY_OTHER_FORMAT},
    {0, "\x93NUMPY", "a NumPy array", REMEDY_OTHER_FORMAT},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model", REMEDY_OTHER_FORMAT},
    {4, "TFL3", "a TensorFlow Lite model", REMEDY_OTHER_FORMAT},
    {4, "pytorch", "an ONNX model", REMEDY_OTHER_FORMAT},
    {0, "\x1F\x8B", "compressed with gzip", REMEDY_UNPACK},
    {0, "\x28\xB5\x2F\xFD", "compressed with zstd", REMEDY_UNPACK},
    {0, "\3757zXZ", "compressed with xz", REMEDY_UNPACK},
    {0, "BZh", "compressed with bzip2", REMEDY_UNPACK},
    {0, "7z\xBC\xAF", "a 7-Zip archive", REMEDY_UNPACK},
    {0, "Rar!", "a RAR archive", REMEDY_UNPACK},
    {257, "ustar", "a tar archive", REMEDY_UNPACK},
    {0, "\177ELF", "a program or a library", REMEDY_OTHER_FORMAT},
    {0, "MZqFpD", "a program with a model zipped inside it", "take the GGUF file out of it with unzip"},
    {0, "HTTP/", "a web server's answer with its headers, as curl -i saves it",
     "download it again without the headers"},
    {1, "\x05\x16\x07", "the AppleDouble file in which macOS keeps another file's attributes",
     "give the file of the same name without ._"},
    {4, "\x01\x14\x02", "a Windows shortcut", "give the file that it leads to"},
    {0, "%PDF", "a PDF document", "check the order of the arguments"},
    {0, "\x89PNG", "a PNG image", "check the order of the arguments"},
    {0, "\xFF\xD8\xFF", "a JPEG image", "check the order of the arguments"},
};

/* Types that other programs know, so that a refusal can name them. */
static const struct {
    uint32_t id;
    const char *name;
} foreign_types[] = {{5, "Q4_3"},      {9, "Q8_1"},   {15, "Q8_K"},  {31, "Q4_0_4_4"}, {32, "Q4_0_4_8"},
                     {33, "Q4_0_8_8"}, {34, "TQ1_0"}, {35, "TQ2_0"}, {40, "NVFP4"},    {41, "Q1_0"}};

static bool has_at(const tenon_mapping *file, size_t offset, const char *bytes)
{
    return tenon_mapping_has_at(file, offset, bytes, strlen(bytes));
}

static size_t examined(const tenon_mapping *file)
{
    return tenon_min(file->bytes, EXAMINED_BYTES);
}

static bool mentions(const tenon_mapping *file, const char *text)
{
    return memmem(file->data, examined(file), text, strlen(text)) != NULL;
}

/* Where a text starts, after its byte-order mark and white space. */
static size_t text_start(const tenon_mapping *file)
{
    size_t start = has_at(file, 0, TENON_BYTE_ORDER_MARK) ? 3 : 0;
    while (start < examined(file) && file->data[start] != '\0' && strchr(" \t\r\n", file->data[start]))
        start++;
    return start;
}

static bool is_text(const tenon_mapping *file)
{
    for (size_t at = 0; at < examined(file);) {
        const size_t length = tenon_utf8_length((const char *)file->data + at, file->bytes - at);
        if (length == 0 || file->data[at] < '\t' || (file->data[at] > '\r' && file->data[at] < ' '))
            return false;
        at += length;
    }
    return true;
}

static bool starts_with_zeros(const tenon_mapping *file)
{
    static const char zeros[TELLING_ZEROS] = {0};
    return memcmp(file->data, zeros, tenon_min(file->bytes, sizeof zeros)) == 0;
}

bool identify_safetensors(const tenon_mapping *file)
{
    return has_at(file, 8, "{") && tenon_u64_at(file->data) <= UINT32_MAX && tenon_u64_at(file->data) > 0;
}

tenon_status identify_placeholder(const char *path, const tenon_mapping *file, tenon_fault *fault)
{
    if (file->bytes == 0)
        return tenon_fail(fault, TENON_ERR_DAMAGED, "check that the disk has room, and download the file again",
                          "%s is empty (0 bytes), as after a download that failed at its start", path);
    if (starts_with_zeros(file))
        return tenon_fail(fault, TENON_ERR_DAMAGED, "download, convert or quantise the model again",
                          "%s starts with zeros where its header should be: whatever wrote it never finished", path);
    const size_t start = text_start(file);
    if (has_at(file, start, "version ") && mentions(file, "oid sha256:"))
        return tenon_fail(fault, TENON_ERR_DAMAGED, "run `git lfs pull` in its repository, or download the file itself",
                          "%s is a Git LFS pointer of %" PRIu64 " bytes, not the file that it points to", path,
                          file->bytes);
    if (has_at(file, start, "<") && is_text(file))
        return tenon_fail(fault, TENON_ERR_DAMAGED,
                          "read it: the site may want a sign-in or an accepted licence, or the link may lead to a page "
                          "about the file (/blob/ in place of /resolve/)",
                          "%s is a web page (HTML or XML), saved in place of the download", path);
    return TENON_OK;
}

static tenon_status fail_text(const char *path, const tenon_mapping *file, const char *wanted, tenon_fault *fault)
{
    const size_t start = text_start(file);
    char quote[QUOTED_BYTES + 1] = {0};
    memcpy(quote, file->data + start, tenon_min(file->bytes - start, QUOTED_BYTES));
    for (char *blank = strpbrk(quote, "\t\r\n"); blank; blank = strpbrk(blank, "\t\r\n"))
        *blank = ' ';
    return tenon_fail(fault, TENON_ERR_DAMAGED,
                      "if that is a server's message, act on it and download again; if the file is part of a model's "
                      "folder, give the folder",
                      "%s is not %s but %s, which starts: %s", path, wanted, quote[0] == '{' ? "JSON" : "text", quote);
}

tenon_status identify_stranger(const char *path, const tenon_mapping *file, const char *wanted, tenon_fault *fault)
{
    TENON_TRY(identify_placeholder(path, file, fault));
    if (identify_safetensors(file))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED,
                          "name it model.safetensors, put the model's config.json and tokenizer files beside it, and "
                          "give their folder",
                          "%s is not %s but a safetensors file, which holds weights alone", path, wanted);
    for (size_t index = 0; index < TENON_COUNT(signatures); index++) {
        const struct signature *signature = &signatures[index];
        if (has_at(file, signature->offset, signature->bytes))
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, signature->remedy, "%s is not %s: it is %s", path, wanted,
                              signature->what);
    }
    if (is_text(file))
        return fail_text(path, file, wanted, fault);

    /* These two are protocol buffers, which start with the tag of their first field. */
    if (has_at(file, 0, "\x08") && (has_at(file, 2, "\x12") || has_at(file, 2, "\x3A")))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_OTHER_FORMAT, "%s is not %s: it is an ONNX model", path,
                          wanted);
    if (has_at(file, 0, "\n") && mentions(file, "<unk>"))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "give the model's folder",
                          "%s is not %s: it is a SentencePiece tokenizer", path, wanted);

    char start[8 * 3 + 1] = "";
    for (size_t index = 0; index < tenon_min(file->bytes, 8); index++)
        snprintf(start + 3 * index, sizeof start - 3 * index, " %02x", file->data[index]);
    return tenon_fail(fault, TENON_ERR_DAMAGED,
                      "check the path; if this is a later piece of a file, join the pieces with cat; or else "
                      "download it again",
                      "%s is not %s, nor in any format that tenon recognises: it starts with the bytes%s", path, wanted,
                      start);
}

const char *identify_type(tenon_arena *arena, uint32_t id)
{
    char name[32];
    snprintf(name, sizeof name, "id %u", id);
    for (size_t index = 0; index < TENON_COUNT(foreign_types); index++) {
        if (foreign_types[index].id == id)
            snprintf(name, sizeof name, "%s (id %u)", foreign_types[index].name, id);
    }
    return tenon_arena_copy(arena, name, strlen(name));
}
