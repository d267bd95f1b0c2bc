// Our own exp, log and trigonometry. Each C library rounds these differently, so using libm's
// would make results depend on the machine. These use only + - * /, which IEEE 754 fixes to the
// bit, and are good to about 1e-15. libm's exact functions (sqrt, floor, fma, ldexp) are safe.
#ifndef YOCO_OPS_MATHS_H
#define YOCO_OPS_MATHS_H

#include <math.h>

#define YOCO_PI 3.14159265358979323846

double yoco_exp(double x);
double yoco_log(double x);
double yoco_pow(double base, double exponent); // base >= 0
double yoco_sin(double radians);
double yoco_cos(double radians);
double yoco_atan2(double y, double x);

double yoco_sigmoid(double x);  // 1 / (1 + exp(-x))
double yoco_softplus(double x); // log(1 + exp(x)), without overflow

#endif
