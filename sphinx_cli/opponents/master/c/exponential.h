/* The exponential and the logarithm, to about seven digits. Those of <math.h> round differently from one
 * system to another, and logs store what is worked out from master's beliefs. */
#ifndef MASTER_EXPONENTIAL_H
#define MASTER_EXPONENTIAL_H

#include <stdint.h>
#include <string.h>

static const float LN_2 = 0.693147181f;
enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127 }; /* of a float */

/* Returns e to the power of x, which is first limited to the range from -80 to 80. */
static inline float portable_exp(float x) {
    x = x > 80 ? 80 : x > -80 ? x : -80;
    /* The nearest power of 2 goes straight into an exponent, and a Taylor series gives the rest. */
    int32_t exponent = (int32_t)(x * (1 / LN_2) + (EXPONENT_BIAS + 0.5f)), bits = exponent << FRACTION_BITS;
    float power, r = x - (float)(exponent - EXPONENT_BIAS) * LN_2;
    memcpy(&power, &bits, sizeof power);
    return power *
           (1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f)))))));
}

/* Returns the natural logarithm of a positive number. */
static inline float portable_log(float x) {
    const float root_2 = 1.41421356f;
    /* Takes out the nearest power of 2, and uses the series of the inverse hyperbolic tangent for the rest.
     */
    float scaled = x * root_2, power;
    int32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    int32_t exponent = bits >> FRACTION_BITS;
    bits = exponent << FRACTION_BITS;
    memcpy(&power, &bits, sizeof power);
    float t = (x - power) / (x + power), s = t * t;
    return (float)(exponent - EXPONENT_BIAS) * LN_2 +
           2 * t * (1 + s * (1 / 3.f + s * (1 / 5.f + s * (1 / 7.f))));
}

#endif
