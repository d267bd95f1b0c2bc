#include "models/import/convolutions.h"

bool yoco_next_layer(const YocoModel *model, YocoModelLayer *layer) {
    YocoParameter **end = model->graph.parameters + model->parameter_count;
    layer->number = layer->parameters ? layer->number + 1 : 0;
    layer->parameters =
        layer->parameters ? layer->parameters + layer->parameter_count : model->graph.parameters;
    if (layer->parameters == end)
        return false;
    layer->parameter_count = 1; // only a convolution's weights decay, so they mark where it starts
    while (layer->parameters + layer->parameter_count < end &&
           !layer->parameters[layer->parameter_count]->decays)
        layer->parameter_count++;
    layer->head = -1;
    for (int head = 0; head < model->description.head_count; head++)
        if (model->outputs[head]->inputs[1]->parameter == layer->parameters[YOCO_WEIGHT])
            layer->head = head;
    return true;
}

bool yoco_move_filters_last(YocoParameter *weight, YocoError *error) {
    enum { BLOCK = 16 }; // filters at a time, so that reads and writes both fill cache lines
    YocoShape shape = weight->shape;
    size_t taps = (size_t)shape.batch * shape.height, inputs = (size_t)shape.width;
    size_t filters = (size_t)shape.channels;
    float *from = weight->values;
    float *to = yoco_allocate_aligned(yoco_element_count(shape), sizeof(float), error);
    if (!to)
        return false;
    for (size_t first = 0; first < filters; first += BLOCK)
        for (size_t c = 0; c < inputs; c++)
            for (size_t tap = 0; tap < taps; tap++)
                for (size_t f = first; f < YOCO_MIN(first + BLOCK, filters); f++)
                    to[(tap * inputs + c) * filters + f] = from[(f * inputs + c) * taps + tap];
    weight->values = to;
    free(from);
    return true;
}
