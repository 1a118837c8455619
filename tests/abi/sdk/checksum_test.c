#include <criterion/criterion.h>

#include "sdk/checksum.h"

/* The expected values are those of Python's xxhash.xxh64(). */
Test(checksum, is_xxh64)
{
    static const struct {
        uint64_t bytes, seed, expected;
    } cases[] = {
        {0, 0, 0xEF46DB3751D8E999},  {3, 0, 0xA7D252E00CB18BE9},       {4, 1, 0x77CB7EB083D89F61},
        {15, 0, 0xFF6BE35EA9C0C8CD}, {31, 7, 0x32A09A915EC1E3C3},      {32, 0, 0x3129814E0C2F8E06},
        {47, 7, 0x828F0DB6DA2D5470}, {199, 12345, 0xF7311BC342713320},
    };
    unsigned char data[200];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (unsigned char)(i * 37 + 11);
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        cr_assert_eq(tenon_checksum(data + 1, cases[c].bytes, cases[c].seed), cases[c].expected);
}
