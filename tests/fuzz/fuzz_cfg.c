// Parses any bytes as a .cfg. One that is accepted must have a canonical text that reads back as
// itself, and must build into a graph with the promised number of weights, which runs both ways.
#include "autograd/operations.h"
#include "tests/fuzz/models.h"

enum { MOST_VALUES = 20000 };

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count;
    (void)words;
    write_text("seeds/small.cfg", SMALL_CFG);
    return 0;
}

static void build_and_run(const YocoCfg *cfg, const char *text, YocoDescription description) {
    YocoModel *model = yoco_model_create(text, &description, &error);
    if (!model || model->graph.value_count != cfg->value_count)
        abort();
    run_model(model, NULL);
    YocoNode *last = model->outputs[cfg->description.head_count - 1];
    run_model(model, yoco_binary_cross_entropy(&model->graph, last, last));
    yoco_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int class_count = (int)(size % 3);
    YocoCfg cfg, again;
    if (!yoco_cfg_parse("x.cfg", bytes, size, class_count, &cfg, &error))
        return 0;
    char *text = yoco_cfg_text(&cfg, &error);
    if (!text || !yoco_cfg_parse("x.cfg", text, strlen(text), 0, &again, &error))
        abort();
    char *text_again = yoco_cfg_text(&again, &error);
    if (!text_again || strcmp(text, text_again) != 0 || again.value_count != cfg.value_count)
        abort();
    if (cfg.class_count <= 3 && cfg.value_count <= MOST_VALUES)
        build_and_run(&cfg, text, small_description((size_t)cfg.class_count));
    free(text);
    free(text_again);
    yoco_cfg_free(&cfg);
    yoco_cfg_free(&again);
    return 0;
}
