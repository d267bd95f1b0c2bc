#include "apps/inspect/tflite.h"

#include <stdio.h>

#include "apps/command.h"
#include "ops/base/memory.h"

// Text from a file must not steer the terminal.
static void print_text(const char *text, size_t size, int width) {
    for (size_t i = 0; i < YOCO_MAX(size, (size_t)width); i++)
        putchar(i >= size ? ' ' : (unsigned char)text[i] < ' ' || text[i] == 0x7f ? '?' : text[i]);
}

static void print_tensor(const YocoTfliteTensor *tensor, int width) {
    YocoBuffer text = {0};
    yoco_tflite_describe(tensor, &text);
    print_text((const char *)text.bytes, text.size, width);
    yoco_buffer_free(&text);
}

static void print_tensors(const YocoTflite *model, const YocoTfliteList *list, const char *role) {
    for (int i = 0; i < list->count; i++) {
        const YocoTfliteTensor *tensor = &model->tensors[list->items[i]];
        printf("%s %d: ", role, i);
        print_tensor(tensor, 0);
        if (tensor->scales.count)
            printf(", scale %.9g, zero point %lld", yoco_tflite_scale(tensor, 0),
                   (long long)yoco_tflite_zero_point(tensor, 0));
        putchar('\n');
    }
}

void print_tflite_summary(const YocoTflite *model, const YocoTpuReport *report) {
    print_tensors(model, &model->inputs, "input");
    print_tensors(model, &model->outputs, "output");
    if (model->subgraph_count > 1)
        printf("only the first of its %zu subgraphs is checked\n", model->subgraph_count);
    if (report->is_compiled) {
        printf("already compiled for the Edge TPU; %zu other ops run on the CPU\n",
               model->op_count - report->mapped);
        return;
    }
    printf("Edge TPU: %zu of %zu ops mapped, by its published rules\n", report->mapped,
           model->op_count);
    printf("weights: %llu bytes on chip, %llu bytes streamed for each image\n",
           (unsigned long long)report->cached_bytes, (unsigned long long)report->streamed_bytes);
}

static void print_op(const YocoTflite *model, size_t index, YocoTpuVerdict verdict) {
    const YocoTfliteOp *op = &model->ops[index];
    const char *name = yoco_tflite_op_name(op);
    printf("%4zu ", index);
    print_text(name, strnlen(name, 100), 23);
    printf(" v%d ", op->version);
    if (op->outputs.count)
        print_tensor(&model->tensors[op->outputs.items[0]], 22);
    printf(" %s%s%s", verdict.is_mapped ? "mapped" : "not mapped",
           !*verdict.reason    ? ""
           : verdict.is_mapped ? ", "
                               : ": ",
           verdict.reason);
    if (verdict.is_mapped && verdict.constant_bytes)
        printf("; %llu bytes %s", (unsigned long long)verdict.constant_bytes,
               verdict.is_cached ? "on chip" : "streamed");
    putchar('\n');
}

void inspect_tflite(const char *path) {
    YocoError error;
    YocoTflite model;
    YocoTpuReport report;
    require(yoco_tflite_read(path, &model, &error) && yoco_tpu_check(&model, &report, &error),
            &error);
    for (size_t i = 0; i < model.op_count; i++)
        print_op(&model, i, report.ops[i]);
    if (model.description.count) {
        printf("description: ");
        print_text((const char *)model.description.items, model.description.count, 0);
        putchar('\n');
    }
    print_tflite_summary(&model, &report);
    free(report.ops);
    yoco_tflite_free(&model);
}
