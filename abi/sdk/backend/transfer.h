/* For export_unit() and import_unit(): one walk through a unit and its plain layout serves either direction. */
#ifndef TENON_SDK_BACKEND_TRANSFER_H
#define TENON_SDK_BACKEND_TRANSFER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct tenon_transfer {
    const uint8_t *from;
    uint8_t *to;
    bool exports; /* from the unit to the plain layout */
} tenon_transfer;

static inline void tenon_transfer_bytes(const tenon_transfer *transfer, size_t in_unit, size_t in_plain, size_t bytes)
{
    if (transfer->exports)
        memcpy(transfer->to + in_plain, transfer->from + in_unit, bytes);
    else
        memcpy(transfer->to + in_unit, transfer->from + in_plain, bytes);
}

#endif
