#include "autograd/gradient_check.h"

#include <math.h>
#include <string.h>

static double loss_with(YocoPlan *plan, float *value, float changed) {
    float original = *value;
    *value = changed;
    yoco_forward(plan);
    *value = original;
    return plan->loss->value[0];
}

double yoco_gradient_error(YocoPlan *plan, YocoParameter *parameter, float step) {
    size_t count = yoco_element_count(parameter->shape);
    memset(parameter->gradient, 0, count * sizeof(float));
    yoco_forward(plan);
    yoco_backward(plan);
    double difference = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        float *value = &parameter->values[i], above = *value + step, below = *value - step;
        double slope =
            (loss_with(plan, value, above) - loss_with(plan, value, below)) / (above - below);
        difference += (parameter->gradient[i] - slope) * (parameter->gradient[i] - slope);
        size += slope * slope;
    }
    return sqrt(difference / size);
}
