/* Telling the compiler how to lay out a kernel. */
#ifndef TENON_CPU_SPECIALISE_H
#define TENON_CPU_SPECIALISE_H

/* SPECIALISED code is written once and compiled for each format, tile size or other constant. UNROLLED loops vanish, so
 * that their sums stay in registers. With a sanitizer's checks in every copy, that would take minutes to compile. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__OPTIMIZE__)
#define SPECIALISED static inline
#define UNROLLED _Pragma("GCC unroll 1")
#else
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")
#endif

#define ROLLED _Pragma("GCC unroll 1")

#endif
