/* Chooses vector instructions at run time, so that one build runs on every processor of its kind.
 *
 * A hot function is written once, as SIMD_INLINE, and called from two wrappers: a plain one, and one
 * marked SIMD_AVX2. The plain one still uses what every such processor has: SSE2 or NEON.
 */
#ifndef MASTER_SIMD_H
#define MASTER_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

/* Unlike fmaxf and fminf, these become one instruction. */
static inline float larger(float a, float b) { return a > b ? a : b; }
static inline float smaller(float a, float b) { return a < b ? a : b; }

typedef float four_floats __attribute__((vector_size(4 * sizeof(float))));

#if SIMD_X86
#define simd_larger _mm_max_ps
#define simd_smaller _mm_min_ps
#else
SIMD_INLINE four_floats simd_larger(four_floats a, four_floats b) {
    for (int i = 0; i < 4; i++) a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
}

SIMD_INLINE four_floats simd_smaller(four_floats a, four_floats b) { return -simd_larger(-a, -b); }
#endif

/* These two convert four whole numbers. Compilers do not find the SSE2 instructions by themselves. */
SIMD_INLINE four_floats simd_of_words(const uint16_t *words) {
#if SIMD_X86
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_loadl_epi64((const __m128i *)words), _mm_setzero_si128()));
#else
    return (four_floats){words[0], words[1], words[2], words[3]};
#endif
}

SIMD_INLINE four_floats simd_of_bytes(const uint8_t *bytes) {
#if SIMD_X86
    int32_t packed;
    memcpy(&packed, bytes, sizeof packed);
    __m128i words = _mm_unpacklo_epi8(_mm_cvtsi32_si128(packed), _mm_setzero_si128());
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(words, _mm_setzero_si128()));
#else
    return (four_floats){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

#endif
