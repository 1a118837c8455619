/* All memory that a kernel can reach. Device addresses are invalid on the host, far apart, and never used twice. */
#ifndef CUDA_EMU_MACHINE_HEAP_H
#define CUDA_EMU_MACHINE_HEAP_H

#include <stdint.h>

enum region_kind { REGION_DEVICE, REGION_VARIABLE, REGION_PINNED };
enum writer { WRITER_NOBODY, WRITER_HOST, WRITER_KERNEL };

struct region {
    enum region_kind kind;
    const void *owner; /* a context */
    uint64_t address;
    uint64_t bytes;
    uint8_t *data;
    uint8_t *writers;    /* who last wrote each byte */
    uint64_t last_write; /* the number of the last launch that wrote to it */
    struct region *next;
};

/* Variables start as zeros. The rest is 0xFF, which is NaN in every float type, unless it is huge. NULL if the host
 * has no room. */
struct region *add_region(enum region_kind kind, const void *owner, uint64_t bytes);
void remove_region(struct region *region);

/* The region that `address` is in or, on the device, ran out of. NULL if there is none. */
struct region *region_at(uint64_t address);

struct region *first_region(void);

#endif
