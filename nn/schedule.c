#include "nn/schedule.h"

#include "ops/numbers/maths.h"

double yoco_cosine_schedule(double progress, double warm_up) {
    if (progress < warm_up)
        return progress / warm_up;
    return (1 + yoco_cos(YOCO_PI * (progress - warm_up) / (1 - warm_up))) / 2;
}

double yoco_reversal_schedule(double progress) {
    return 2 * yoco_sigmoid(10 * progress) - 1;
}

void yoco_plateau_update(YocoPlateau *plateau, double loss, int patience) {
    plateau->since_best++;
    plateau->since_change++;
    if (plateau->epochs++ == 0 || loss < plateau->best) {
        plateau->best = loss;
        plateau->since_best = plateau->since_change = 0;
    } else if (plateau->since_change >= patience) {
        plateau->decays++;
        plateau->since_change = 0;
    }
}

double yoco_plateau_factor(const YocoPlateau *plateau) {
    return yoco_pow(0.1, plateau->decays);
}
