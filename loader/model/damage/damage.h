/* Damage in the weights themselves: numbers that are not finite, and regions that were never written.
 *
 * Whoever reads weights anyway screens them, which is cheap. Only a suspicion has a tensor read again, to tell what is
 * wrong and how much of it. All but damage_screen() are for one thread at a time, and release the pages they read. */
#ifndef TENON_LOADER_MODEL_DAMAGE_DAMAGE_H
#define TENON_LOADER_MODEL_DAMAGE_DAMAGE_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

enum { SUSPECT_NUMBERS = 1 << 0, SUSPECT_ZEROS = 1 << 1 };

/* What is suspect in some of a tensor's rows, as bits; 0 for nothing. [any thread, concurrently] */
uint32_t damage_screen(const tenon_type *type, const void *rows, uint64_t bytes);

/* Follows up the `suspicions` about a tensor of the source, which may be a recipe. Damage is TENON_ERR_DAMAGED, with
 * the tensor's name, the file and a count. Zeros that are meant pass, and are not searched twice. */
tenon_status damage_judge(const tenon_source *source, const tenon_tensor *tensor, uint32_t suspicions,
                          tenon_fault *fault);

/* Screens and judges the bytes that a tensor is, or is made from: for a recipe that would hide their damage. */
tenon_status damage_vet_origins(const tenon_source *source, const tenon_tensor *tensor, tenon_fault *fault);

/* Screens and judges one row of a tensor that lies in a file, given a copy of it. Reads little else of a sound one. */
tenon_status damage_vet_row(const tenon_source *source, const tenon_tensor *tensor, uint64_t row, const void *copy,
                            tenon_fault *fault);

/* From now on no zeros count as damage. */
void damage_allow_zeros(tenon_source *source);

enum damage_kind {
    DAMAGE_NUMBERS,    /* `count` numbers or block scales are NaN or infinite */
    DAMAGE_HOLES,      /* `count` bytes were never written */
    DAMAGE_BLANK,      /* a matrix is all or mostly zeros, `count` bytes of them, and that follows no plan */
    DAMAGE_MEANT_ZEROS /* no damage, but worth a word: `count` rows are zeros */
};

struct damage {
    enum damage_kind kind;
    const tenon_tensor *tensor; /* as its file has it, if it is in one */
    uint64_t count;
    tenon_fault fault;
};

/* A failure of either function ends the search, and is its result. `advance` may be NULL. */
struct damage_listener {
    tenon_status (*found)(void *user, const struct damage *damage, tenon_fault *fault);
    tenon_status (*advance)(void *user, uint64_t bytes, tenon_fault *fault);
    void *user;
};

/* Reads every byte of every tensor that the files list and whose type is known. */
tenon_status damage_search_files(const tenon_source *source, const struct damage_listener *listener,
                                 tenon_fault *fault);

/* What that search advances by in all. */
uint64_t damage_search_bytes(const tenon_source *source);

/* Searches a tensor of the source whose numbers its files hold as bare integers, which only its plugin can read. Does
 * nothing for any other. */
tenon_status damage_search_packed(const tenon_source *source, const tenon_tensor *tensor,
                                  const struct damage_listener *listener, tenon_fault *fault);

#endif
