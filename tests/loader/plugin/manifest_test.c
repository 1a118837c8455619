#include <string.h>

#include <criterion/criterion.h>

#include "loader/plugin/fakes.h"
#include "plugin/elf_note.h"
#include "plugin/manifest.h"
#include "sdk/os/memory.h"
#include "support/random.h"

/* The ELF header, the segments' headers and the notes lie within this. */
#define FRONT_BYTES 1024

Test(manifests, skip_what_they_do_not_know)
{
    const char text[] = "colour=red\nkind=backend\n\nnonsense\nname=a=b\nabi=1-7\nserves=,x,,yy\npriority=-3";
    tenon_arena arena = {0};
    struct manifest manifest;
    tenon_fault fault;
    assert_ok(manifest_parse(&arena, text, strlen(text), &manifest, &fault), &fault);
    cr_assert_str_eq(manifest.name, "a=b");
    cr_assert(manifest.serves_count == 2 && manifest.priority == -3 && !manifest.version);
    cr_assert(manifest_serves(&manifest, "yy", 2) && !manifest_serves(&manifest, "yy", 1));
    tenon_arena_free(&arena);
}

Test(manifests, are_refused_with_a_reason)
{
    static const struct {
        const char *change;
        tenon_status code;
        const char *cause;
    } cases[] = {
        {"abi=1", TENON_ERR_PLUGIN, "abi=1,"},
        {"abi=2-1", TENON_ERR_PLUGIN, "abi=2-1"},
        {"abi=1-99999999999", TENON_ERR_PLUGIN, "LEAST-BUILT"},
        {"abi=500-500\nkind=oven", TENON_ERR_UNSUPPORTED, "too new"},
        {"kind=oven", TENON_ERR_UNSUPPORTED, "kind oven"},
        {"serves=,", TENON_ERR_PLUGIN, "lacks"},
        {"priority=high", TENON_ERR_PLUGIN, "priority=high"},
    };
    tenon_arena arena = {0};
    for (size_t index = 0; index < TENON_COUNT(cases); index++) {
        const char *text = format_text("kind=arch\nname=a\nabi=1-1\nserves=a\n%s\n", cases[index].change);
        struct manifest manifest;
        tenon_fault fault;
        assert_refused(manifest_parse(&arena, text, strlen(text), &manifest, &fault), &fault, cases[index].code,
                       cases[index].cause);
    }
    tenon_arena_free(&arena);
}

/* On the heap and of the exact size, where a sanitizer sees a read past the end. */
static tenon_status read_copy(const char *bytes, size_t length)
{
    unsigned char *copy = tenon_allocate(length, 1);
    memcpy(copy, bytes, length);
    tenon_arena arena = {0};
    struct elf_note note;
    struct manifest manifest;
    tenon_fault fault;
    tenon_status status = elf_find_manifest(&(tenon_mapping){.data = copy, .bytes = length}, &note, &fault);
    if (status == TENON_OK)
        status = manifest_parse(&arena, note.text, note.length, &manifest, &fault);
    tenon_arena_free(&arena);
    tenon_free(copy);
    return status;
}

Test(manifests, every_truncation_is_refused)
{
    size_t length = 0;
    const char *bytes = read_fake("arch-fake-good", &length);
    cr_assert_eq(read_copy(bytes, length), TENON_OK);
    size_t refused = 0;
    for (size_t cut = 0; cut < length; cut++)
        refused += read_copy(bytes, cut) == TENON_ERR_DAMAGED;
    cr_assert_eq(refused, length);
}

Test(manifests, mutations_never_crash)
{
    size_t length = 0;
    char *bytes = read_fake("arch-fake-good", &length);
    char front[FRONT_BYTES];
    memcpy(front, bytes, sizeof front);
    uint64_t seed = 1;
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
        for (int change = 0; change < 4; change++)
            memset(bytes + random_below(&seed, FRONT_BYTES - 8), round % 2 ? 0xFF : (int)random_below(&seed, 256),
                   1 + random_below(&seed, 8));
        refused += read_copy(bytes, length) != TENON_OK;
        memcpy(bytes, front, sizeof front);
    }
    cr_assert(refused > 0 && refused < 5000);
}
