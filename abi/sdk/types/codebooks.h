/* The codebooks of the IQ types. A kernel that wants another layout builds it from these. */
#ifndef TENON_SDK_TYPES_CODEBOOKS_H
#define TENON_SDK_TYPES_CODEBOOKS_H

typedef struct tenon_codebook {
    int entry_count;
    int width; /* weights in an entry */
    float levels[8];
    const char *entries; /* each is a digit for every weight, which chooses its level, and then a space */
} tenon_codebook;

extern const tenon_codebook tenon_iq1_codebook; /* IQ1_S and IQ1_M */
extern const tenon_codebook tenon_iq2_xxs_codebook, tenon_iq2_xs_codebook, tenon_iq2_s_codebook;
extern const tenon_codebook tenon_iq3_xxs_codebook, tenon_iq3_s_codebook;

static inline float tenon_codebook_level(const tenon_codebook *book, int entry, int weight)
{
    return book->levels[book->entries[entry * (book->width + 1) + weight] - '0'];
}

#endif
