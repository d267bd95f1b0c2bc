// Each function shrinks its argument with an identity, then sums a short Taylor series.
#include "ops/numbers/maths.h"

#include <float.h>

// 1 would evaluate floats as doubles, and 2 (the x87) as long doubles.
#if FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "yoco needs FLT_EVAL_METHOD == 0: on 32-bit x86 add -msse2 -mfpmath=sse to CFLAGS"
#endif

// log(2) in two parts; the first is short enough that its multiples are exact.
static const double LOG2_HIGH = 0x1.62e42feep-1, LOG2_LOW = 0x1.a39ef35793c76p-33;

// exp(x) = 2^n exp(r), with |r| <= log(2) / 2.
double yoco_exp(double x) {
    static const double inverse_factorials[] = {1.0,
                                                1.0,
                                                1.0 / 2,
                                                1.0 / 6,
                                                1.0 / 24,
                                                1.0 / 120,
                                                1.0 / 720,
                                                1.0 / 5040,
                                                1.0 / 40320,
                                                1.0 / 362880,
                                                1.0 / 3628800,
                                                1.0 / 39916800,
                                                1.0 / 479001600};
    if (!(fabs(x) < 708))
        return x < 0 ? 0 : x + INFINITY;
    int n = (int)(x * 1.4426950408889634 + (x < 0 ? -0.5 : 0.5));
    double r = x - n * LOG2_HIGH - n * LOG2_LOW, sum = 0;
    for (int term = 12; term >= 0; term--)
        sum = sum * r + inverse_factorials[term];
    return ldexp(sum, n);
}

// x + s x^3/3 + x^5/5 + s x^7/7 ...: atanh for sign 1, atan for sign -1. Needs |x| < 0.2.
static double odd_series(double x, double sign) {
    double square = sign * x * x, sum = 0;
    for (int power = 21; power >= 1; power -= 2)
        sum = sum * square + 1.0 / power;
    return x * sum;
}

// log(2^n m) = n log(2) + 2 atanh((m - 1) / (m + 1)), with m near 1.
double yoco_log(double x) {
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int n;
    double m = frexp(x, &n);
    if (m < 0.7071067811865476) {
        m *= 2;
        n--;
    }
    return n * LOG2_HIGH + (2 * odd_series((m - 1) / (m + 1), 1) + n * LOG2_LOW);
}

double yoco_pow(double base, double exponent) {
    return exponent == 0 ? 1 : yoco_exp(exponent * yoco_log(base));
}

// sin(pi t), from the series on the nearest half turn.
static double sin_half_turns(double t) {
    double whole = floor(t + 0.5), x = (t - whole) * YOCO_PI, sum = 1;
    for (int power = 21; power > 1; power -= 2)
        sum = 1 - sum * (x * x / (power * (power - 1)));
    return whole == 2 * floor(whole / 2) ? x * sum : -x * sum;
}

double yoco_sin(double radians) {
    return sin_half_turns(radians / YOCO_PI);
}

double yoco_cos(double radians) {
    return sin_half_turns(radians / YOCO_PI + 0.5);
}

double yoco_atan2(double y, double x) {
    double wide = fabs(x), tall = fabs(y);
    double slope = tall > wide ? wide / tall : wide == 0 ? 0 : tall / wide;
    for (int halving = 0; halving < 2; halving++) // tan(a / 2) from tan(a)
        slope /= 1 + sqrt(1 + slope * slope);
    double angle = 4 * odd_series(slope, -1);
    angle = tall > wide ? YOCO_PI / 2 - angle : angle;
    return copysign(x < 0 ? YOCO_PI - angle : angle, y);
}

double yoco_sigmoid(double x) {
    return 1 / (1 + yoco_exp(-x));
}

double yoco_softplus(double x) {
    return (x > 0 ? x : 0) + yoco_log(1 + yoco_exp(-fabs(x)));
}
