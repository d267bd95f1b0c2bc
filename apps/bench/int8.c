// int8/FILE.tflite: the int8 runner on a whole file, from int8 input to int8 outputs.
#include <string.h>

#include "apps/bench/bench.h"
#include "apps/files/networks.h"

static void run_once(void *runner) {
    yoco_runner_run(runner);
}

void bench_int8(Bench *bench) {
    static const char prefix[] = "int8/";
    for (size_t i = 0; i < bench->filters->count; i++) {
        const char *name = bench->filters->items[i];
        if (strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        YocoRunner *runner = open_runner(name + strlen(prefix), &bench->cpu);
        float *pixels = bench_floats(yoco_element_count(runner->input.shape));
        yoco_runner_set_input(runner, pixels);
        free(pixels);
        // The roofline is that of floats, and one instruction does four times as many in bytes.
        bench_report(bench, (Measurement){name, runner->instructions,
                                          bench_time(bench, 1, run_once, runner),
                                          .operations = 2 * runner->multiply_adds,
                                          .done_operations = 2 * runner->multiply_adds / 4,
                                          .bytes = runner->weight_bytes});
        yoco_runner_free(runner);
    }
}
