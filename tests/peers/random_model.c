// random_model ARCHITECTURE OUT.safetensors: an untrained model whose values stay near 1 in every
// layer, as a trained one's do, for the tests and timings of int8.
#include <stdio.h>

#include "models/model.h"

int main(int count, char **words) {
    YocoError error = {"usage: random_model ARCHITECTURE OUT.safetensors"};
    YocoDescription description = {.classes = {(char *[]){"crater", "sand", "mountain"}, 3, 3}};
    YocoModel *model = count == 3 ? yoco_model_create(words[1], &description, &error) : NULL;
    for (size_t i = 0; model && i < model->graph.parameter_count; i++) {
        YocoParameter *parameter = model->graph.parameters[i];
        parameter->initial_spread = parameter->decays ? 1.9f * parameter->initial_spread : 0.2f;
    }
    if (model)
        yoco_model_initialise(model, 1, NULL);
    bool ok = model && yoco_model_save(model, words[2], false, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    yoco_model_free(model);
    return !ok;
}
