/* The interpreter's mma and ldmatrix, on fragments that are laid out as CUTLASS says. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/selftest/rig.h"
#include "sdk/types/half.h"
#include "support/paths.h"
#include "support/random.h"

enum { LANES = 32, MAX_ELEMENTS = 512, FRAGMENT_BYTES = 16 };

struct fragment {
    unsigned per_lane;
    unsigned indices[MAX_ELEMENTS]; /* into a matrix whose first index varies fastest */
};

static const char *next_word(char **text)
{
    return strtok_r(NULL, " \n", text);
}

static unsigned next_number(char **text)
{
    return (unsigned)strtoul(next_word(text), NULL, 10);
}

static void read_fragment(char **text, struct fragment *fragment)
{
    fragment->per_lane = next_number(text);
    for (unsigned i = 0; i < LANES * fragment->per_lane; i++)
        fragment->indices[i] = next_number(text);
}

static unsigned bytes_of(const char *type)
{
    return (unsigned)strtoul(type + strcspn(type, "123456789"), NULL, 10) / 8;
}

static void pack(uint8_t to[LANES][FRAGMENT_BYTES], const struct fragment *fragment, const int *matrix,
                 const char *type)
{
    for (unsigned i = 0; i < LANES * fragment->per_lane; i++) {
        const int value = matrix[fragment->indices[i]];
        const uint32_t bits = strcmp(type, "f32") == 0    ? tenon_bits_from_float((float)value)
                              : strcmp(type, "bf16") == 0 ? tenon_bits_from_float((float)value) >> 16
                              : strcmp(type, "f16") == 0  ? tenon_f16_from_float((float)value)
                                                          : (uint32_t)value;
        memcpy(&to[i / fragment->per_lane][i % fragment->per_lane * bytes_of(type)], &bits, bytes_of(type));
    }
}

static const char *registers(char name, unsigned bytes)
{
    const char *list = format_text("%%%c0", name);
    for (unsigned i = 1; i < bytes / 4; i++)
        list = format_text("%s, %%%c%u", list, name, i);
    return format_text("{%s}", list);
}

/* Around `statements`, each lane loads 16 bytes into each of %a, %b and %c, and stores %c. */
static CUfunction kernel_with(const char *statements)
{
    return function_in(format_text(".version 8.0 .target sm_80 .entry k(.param .u64 in, .param .u64 out) {"
                                   ".reg .b32 %%a<4>, %%b<4>, %%c<4>, %%row; .reg .b64 %%in, %%out;"
                                   ".shared .align 16 .b8 rows[512];"
                                   "ld.param.u64 %%in, [in]; mad.wide.u32 %%in, %%laneid, 16, %%in;"
                                   "ld.param.u64 %%out, [out]; mad.wide.u32 %%out, %%laneid, 16, %%out;"
                                   "ld.v4.b32 %s, [%%in]; ld.v4.b32 %s, [%%in+512]; ld.v4.b32 %s, [%%in+1024];"
                                   "%s st.v4.b32 [%%out], %s; }",
                                   registers('a', 16), registers('b', 16), registers('c', 16), statements,
                                   registers('c', 16)),
                       "k");
}

static void check_product(CUstream stream, char **text, uint64_t *seed)
{
    const unsigned m = next_number(text);
    const unsigned n = next_number(text);
    const unsigned k = next_number(text);
    const char *sum_type = next_word(text);
    const char *type = next_word(text);
    const char *types[] = {type, type, sum_type};
    const unsigned range = bytes_of(type) == 1 ? 256 : 17; /* so that every sum is exact */
    struct fragment fragments[3];
    int matrices[3][MAX_ELEMENTS];
    uint8_t in[3][LANES][FRAGMENT_BYTES] = {0};
    const char *lists[3];
    for (unsigned i = 0; i < 3; i++) {
        read_fragment(text, &fragments[i]);
        for (unsigned at = 0; at < MAX_ELEMENTS; at++)
            matrices[i][at] = (int)(random_bits(seed) % range) - (type[0] == 'u' ? 0 : (int)range / 2);
        pack(in[i], &fragments[i], matrices[i], types[i]);
        lists[i] = registers("abc"[i], fragments[i].per_lane * bytes_of(types[i]));
    }
    for (unsigned row = 0; row < m; row++)
        for (unsigned column = 0; column < n; column++)
            for (unsigned i = 0; i < k; i++)
                matrices[2][row + m * column] += matrices[0][row + m * i] * matrices[1][column + n * i];
    uint8_t expected[LANES][FRAGMENT_BYTES] = {0};
    pack(expected, &fragments[2], matrices[2], sum_type);

    const char *statement = format_text("mma.sync.aligned.m%un%uk%u.row.col.%s.%s.%s.%s %s, %s, %s, %s;", m, n, k,
                                        sum_type, type, type, sum_type, lists[2], lists[0], lists[1], lists[2]);
    uint8_t out[LANES][FRAGMENT_BYTES];
    compute(stream, kernel_with(statement), LANES, in, sizeof in, out, sizeof out);
    cr_expect(memcmp(out, expected, sizeof out) == 0, "%s", statement);
}

static void check_load(CUstream stream, char **text)
{
    const char *modifiers = next_word(text);
    struct fragment fragment;
    read_fragment(text, &fragment);
    uint16_t in[3 * LANES * 8];
    for (size_t i = 0; i < sizeof in / sizeof *in; i++)
        in[i] = (uint16_t)i;
    const char *statements = format_text("mad.lo.u32 %%row, %%laneid, 16, rows; st.shared.v4.b32 [%%row], %s;"
                                         "bar.sync 0; ldmatrix.sync.aligned.m8n8.%s.shared.b16 %s, [%%row];",
                                         registers('a', 16), modifiers, registers('c', fragment.per_lane * 2));
    uint16_t out[LANES][8];
    compute(stream, kernel_with(statements), LANES, in, sizeof in, out, sizeof out);
    for (unsigned i = 0; i < LANES * fragment.per_lane; i++)
        cr_assert_eq(out[i / fragment.per_lane][i % fragment.per_lane], fragment.indices[i], "%s: %u", modifiers, i);
}

Test(layouts, agree_with_cutlass)
{
    const char *path = build_file("tests/cuda/selftest/layouts.txt");
    if (access(path, R_OK) != 0)
        cr_skip_test("CUTLASS was not found; set TENON_INSPECTORS to its prefix and configure again");
    CUstream stream = start_driver("13000", "80");
    char *text = NULL;
    uint64_t seed = 3;
    unsigned checked = 0;
    for (const char *kind = strtok_r(read_whole_file(path, NULL), " \n", &text); kind; kind = next_word(&text)) {
        if (strcmp(kind, "mma") == 0)
            check_product(stream, &text, &seed);
        else
            check_load(stream, &text);
        checked++;
    }
    cr_assert_eq(checked, 14);
}
