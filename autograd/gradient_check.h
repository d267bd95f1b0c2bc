// Checks backward passes against finite differences: the test for any new op.
#ifndef YOCO_AUTOGRAD_GRADIENT_CHECK_H
#define YOCO_AUTOGRAD_GRADIENT_CHECK_H

#include "autograd/plan.h"

// Moves each value of `parameter` by ±step, and compares the change in a training plan's loss
// with the gradient. Returns the relative error in the L2 norm: about 1e-3 or less if all is well,
// and 2 for a flipped sign. Zeroes the parameter's gradient first.
double yoco_gradient_error(YocoPlan *plan, YocoParameter *parameter, float step);

#endif
