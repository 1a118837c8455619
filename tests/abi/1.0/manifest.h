/* A manifest as release 1.0 wrote it. */
#ifndef TENON_TESTS_ABI_MANIFEST_H
#define TENON_TESTS_ABI_MANIFEST_H

#define MANIFEST(lines)                                                                                                \
    __attribute__((section(".note.tenon"), aligned(4), used)) static const struct {                                    \
        uint32_t owner_bytes, text_bytes, type;                                                                        \
        char owner[8];                                                                                                 \
        char text[(sizeof(lines) + 3) / 4 * 4];                                                                        \
    } note = {sizeof TENON_NOTE_OWNER, sizeof(lines), TENON_NOTE_MANIFEST, TENON_NOTE_OWNER, lines}

#endif
