/* Chooses vector instructions at run time, so that one build runs on every processor of its kind.
 *
 * A hot function is written once, as SIMD_INLINE, and called from two wrappers: a plain one, and one
 * marked SIMD_AVX2. The plain one still uses what every such processor has: SSE2 or NEON.
 */
#ifndef MASTER_SIMD_H
#define MASTER_SIMD_H

#include <stdbool.h>

#define SIMD_INLINE static inline __attribute__((always_inline))

/* GCC for Windows does not align the stack for 32-byte vectors (its bug 54412), so it gets none. */
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#include <cpuid.h>
#include <immintrin.h>
#define SIMD_X86 1
#define SIMD_AVX2 __attribute__((target("avx2,fma")))

/* Returns whether the processor and the system support AVX2 and FMA. It is slow, so keep the answer. */
static inline bool simd_has_avx2(void) {
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_FMA)) return false;
    const unsigned saves_vectors = 6;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & saves_vectors) != saves_vectors) return false;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}
#else
#define SIMD_X86 0
#define SIMD_AVX2
static inline bool simd_has_avx2(void) { return false; }
#endif

#endif
