#include "apps/report/clusters.h"

#include <math.h>

#include "apps/command.h"
#include "apps/page/page.h"
#include "models/network/group_means.h"

enum { SOURCE, TARGET, DOMAINS, MOST_GROUPS = 5 };
static const char *const DOMAIN_NAMES[DOMAINS] = {"source", "target"};

// One channel of one image of `node`, from its least value (black) to its greatest (white).
// Leaves the caption open.
static void begin_map(YocoBuffer *page, const YocoNode *node, int image, int channel) {
    YocoShape shape = node->shape;
    const float *values = node->value + yoco_offset(shape, image, 0, 0) + channel;
    size_t area = (size_t)shape.height * shape.width;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < area; i++) {
        low = fmin(low, values[i * shape.channels]);
        high = fmax(high, values[i * shape.channels]);
    }
    YocoError error;
    YocoImage map;
    require(yoco_image_create(&map, shape.width, shape.height, 1, YOCO_SAMPLE_U8, &error), &error);
    for (size_t i = 0; i < area; i++) // fmax also turns a flat map's NaN into 0
        ((uint8_t *)map.pixels)[i] =
            (uint8_t)fmax(255 * (values[i * shape.channels] - low) / (high - low), 0);
    yoco_buffer_print(page, "\n<figure class=tiny><img alt=\"\" src=\"");
    page_image_address(page, &map);
    yoco_buffer_print(page, "\"><figcaption>");
    yoco_image_free(&map);
}

static void add_row(YocoBuffer *page, const YocoNode *input, const YocoNode *means, int channels,
                    int domain) {
    yoco_buffer_print(page, "<div class=row>");
    begin_map(page, input, domain, 0);
    yoco_buffer_print(page, "<b>%s</b></figcaption></figure>", DOMAIN_NAMES[domain]);
    const int *groups = yoco_channel_groups(means, (size_t)domain);
    for (int group = 0; group < YOCO_MIN(means->shape.channels, MOST_GROUPS); group++) {
        int members = 0;
        for (int c = 0; c < channels; c++)
            members += groups[c] == group;
        begin_map(page, means, domain, group);
        yoco_buffer_print(page, "%d of %d channels</figcaption></figure>", members, channels);
    }
    yoco_buffer_print(page, "</div>");
}

// The first image of each domain, with no augmentation.
static void load_pair(const YocoTrainer *trainer, YocoNode *input) {
    for (int domain = 0; domain < DOMAINS; domain++) {
        YocoError error;
        YocoExample example = {0};
        YocoLoader loader = domain == SOURCE ? trainer->source : trainer->target;
        loader.augmenter.kind = YOCO_AUGMENT_NONE;
        require(yoco_load_batch(&loader, NULL, 0, 1,
                                input->value + yoco_offset(input->shape, domain, 0, 0), &example,
                                &error),
                &error);
        free(example.labels);
    }
}

void page_cluster_maps(YocoBuffer *page, const YocoTrainer *trainer) {
    const YocoModel *model = trainer->model;
    int heads = trainer->objective.discriminator_count - 1, size = trainer->recipe.size;
    YocoNode *outputs[YOCO_DISCRIMINATORS] = {model->image};
    for (int head = 0; head < heads; head++)
        outputs[1 + head] = trainer->objective.features[1 + head];
    YocoError error;
    YocoPlanRequest request = {DOMAINS, size, size, .outputs = outputs, .output_count = 1 + heads};
    YocoPlan *plan = yoco_plan_create(&model->graph, &trainer->cpu, &request, &error);
    require(plan, &error);
    YocoNode *input = yoco_plan_node(plan, model->image);
    load_pair(trainer, input);
    yoco_forward(plan);

    page_section(page, "What is being aligned",
                 "Each head's channels are clustered by how alike their maps look, into one group "
                 "for each class and one for the background. A head's discriminator sees only the "
                 "groups' mean maps, shown here from the largest group on, each at full contrast.");
    yoco_buffer_print(page, "<div id=clusters>");
    for (int head = 0; head < heads; head++) {
        yoco_buffer_print(page, "<h3>Head %d, stride %d</h3>", head + 1,
                          model->description.heads[head].stride);
        for (int domain = 0; domain < DOMAINS; domain++)
            add_row(page, input, yoco_plan_node(plan, outputs[1 + head]),
                    model->hidden[head]->shape.channels, domain);
    }
    yoco_buffer_print(page, "</div>");
    yoco_plan_free(plan);
}
