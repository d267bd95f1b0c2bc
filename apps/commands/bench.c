// yoco bench: how fast each part runs here, beside what the machine could do.
#include "apps/bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "apps/files/output_names.h"
#include "data/text/json.h"
#include "ops/base/memory.h"
#include "ops/numbers/random.h"

bool bench_wants(const Bench *bench, const char *name) {
    for (size_t i = 0; i < bench->filters->count; i++)
        if (strstr(name, bench->filters->items[i]))
            return true;
    return bench->filters->count == 0;
}

static int ascending(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double bench_time(const Bench *bench, double seconds, void (*work)(void *context), void *context) {
    double times[1001];
    size_t count = 0;
    work(context);
    double now = yoco_seconds(), end = now + (bench->seconds ? bench->seconds : seconds);
    do {
        double start = now;
        work(context);
        now = yoco_seconds();
        times[count++] = now - start;
    } while (now < end && count < YOCO_COUNT(times));
    qsort(times, count, sizeof(double), ascending);
    return (times[count / 2] + times[(count - 1) / 2]) / 2;
}

// The roofline is the time that arithmetic alone, or memory alone, would take: whichever is longer.
void bench_report(Bench *bench, Measurement m) {
    double roofline = fmax(m.done_operations / bench->peak, m.bytes / bench->bandwidth) / m.seconds;
    if (!bench->quiet) {
        if (!bench->reported)
            printf("%-44s %-12s %10s %8s %9s\n", "name", "algorithm", "ms", "GFLOP/s", "roofline");
        printf("%-44s %-12s %10.3f", m.name, m.algorithm ? m.algorithm : "", m.seconds * 1e3);
        if (m.operations)
            printf(" %8.0f %8.0f%%", m.operations / m.seconds / 1e9, 100 * roofline);
        putchar('\n');
        fflush(stdout);
    }
    YocoBuffer *json = &bench->json;
    yoco_buffer_print(json, "%s\n  {\"name\": ", bench->reported++ ? "," : "");
    yoco_json_write_string(json, m.name);
    yoco_buffer_print(json, ", \"algorithm\": \"%s\", \"ms\": %.6g", m.algorithm ? m.algorithm : "",
                      m.seconds * 1e3);
    if (m.operations)
        yoco_buffer_print(json, ", \"gflops\": %.5g, \"roofline\": %.3f",
                          m.operations / m.seconds / 1e9, roofline);
    yoco_buffer_print(json, "}");
}

float *bench_floats(size_t count) {
    enum { DISTINCT = 4099 };
    YocoError error;
    float *values = yoco_allocate_aligned(count, sizeof(float), &error);
    require(values, &error);
    YocoRandom random = yoco_random(0, 0, 0);
    for (size_t i = 0; i < count; i++)
        values[i] =
            i < DISTINCT ? (float)yoco_random_uniform(&random, -1, 1) : values[i - DISTINCT];
    return values;
}

static int run(int count, char **words) {
    const char *json_path = NULL;
    Bench bench = {0};
    const Option options[] = {
        {"--json", "FILE", "also write the results as JSON", .text = &json_path},
        {"--seconds", "S", "time to spend on each benchmark", .number = &bench.seconds,
         .minimum = 1e-6, .maximum = 3600},
        {"--profile", NULL, "print where each network's time goes", .flag = &bench.profiles},
        {0}};
    Invocation invocation = command_begin(&bench_command, options, count, words);
    check_result_file("--json", json_path, "{\"isa\"");
    bench.cpu = invocation.cpu;
    bench.filters = &invocation.arguments;
    bench.quiet = json_path && strcmp(json_path, "-") == 0;

    bench_machine(&bench);
    bench_layers(&bench);
    bench_networks(&bench);
    bench_others(&bench);
    bench_int8(&bench);
    if (!bench.reported && !bench_wants(&bench, "machine"))
        fail_usage("no benchmark has such a name; see yoco bench --help");
    yoco_buffer_print(&bench.json, "\n]}\n");
    if (json_path)
        write_result(json_path, &bench.json);
    yoco_buffer_free(&bench.json);
    command_end(&invocation);
    return EXIT_SUCCESS;
}

const Command bench_command = {
    "bench",
    "Time the kernels, whole networks and the rest on this machine.",
    "[NAME...] [--json FILE]\n\n"
    "A NAME picks the benchmarks that contain it: machine, layer, inference, training, cluster,\n"
    "decode, encode, score, simulate, or any part of a row's name. These forms make new ones:\n"
    "  inference/ARCH/WIDTHxHEIGHT/BATCH   training/ARCH/WIDTHxHEIGHT/BATCH   decode/FILE\n"
    "  int8/FILE.tflite",
    "yoco bench 3x3 inference/nano/608x608/1 --threads 1",
    0,
    -1,
    run};
