// Comparing each box with every kept one would take quadratic time on a large mosaic. Boxes that
// overlap much are near each other and of like size, so kept boxes are filed by their size's power
// of two and by their cell in a grid of that size, and a box looks only in the cells around it.
#include "models/detection/suppress.h"

#include <math.h>

#include "ops/numbers/random.h"

static bool ranks_after(const YocoDetection *a, const YocoDetection *b) {
    return a->score != b->score ? a->score < b->score : a->class_index > b->class_index;
}

static void sift_down(YocoDetection *heap, size_t parent, size_t count) {
    YocoDetection sinking = heap[parent];
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && ranks_after(&heap[child + 1], &heap[child]);
        if (!ranks_after(&heap[child], &sinking))
            break;
        heap[parent] = heap[child];
    }
    heap[parent] = sinking;
}

// Heapsort, because qsort may allocate, and orders ties differently in each C library.
static void sort_by_score(YocoDetection *items, size_t count) {
    for (size_t i = count / 2; i-- > 0;)
        sift_down(items, i, count);
    for (size_t end = count; end-- > 1;) {
        YocoDetection last = items[0];
        items[0] = items[end];
        items[end] = last;
        sift_down(items, 0, end);
    }
}

// A hash table of chains. Entries count from 1, so that 0 ends a chain.
typedef struct {
    const YocoDetection *kept;
    size_t size, *heads, *next;
} Grid;

static int level_of(double side) {
    return ilogb(fmax(side, 1)) + 1;
}

static int64_t cell_of(double position, int level) {
    return (int64_t)floor(position / (double)((int64_t)1 << level));
}

static size_t *chain(const Grid *grid, int class_index, int level, int64_t row, int64_t column) {
    uint64_t key =
        yoco_mix((uint64_t)class_index << 48 ^ (uint64_t)level << 40 ^ (uint64_t)row << 20) +
        (uint64_t)column;
    return &grid->heads[key % grid->size];
}

static bool is_covered(const Grid *grid, const YocoDetection *item, double overlap) {
    YocoBox box = item->box;
    double side = fmax(box.width, box.height), x = box.x + box.width / 2,
           y = box.y + box.height / 2;
    for (int level = level_of(side * overlap), last = level_of(side / overlap); level <= last;
         level++) {
        // How far apart the centres can be: along each axis too, the overlap must be that high.
        double reach = (side + ldexp(1, level)) / 2 * (1 - overlap) / (1 + overlap);
        for (int64_t row = cell_of(y - reach, level); row <= cell_of(y + reach, level); row++)
            for (int64_t column = cell_of(x - reach, level); column <= cell_of(x + reach, level);
                 column++)
                for (size_t i = *chain(grid, item->class_index, level, row, column); i;
                     i = grid->next[i - 1])
                    if (grid->kept[i - 1].class_index == item->class_index &&
                        yoco_box_iou(grid->kept[i - 1].box, box) > overlap)
                        return true;
    }
    return false;
}

size_t yoco_suppress(YocoDetection *items, size_t count, double overlap, size_t *workspace) {
    if (count == 0)
        return 0;
    sort_by_score(items, count);
    Grid grid = {items, count, workspace, workspace + count};
    for (size_t i = 0; i < count; i++)
        grid.heads[i] = 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_covered(&grid, &items[i], overlap))
            continue;
        YocoBox box = items[i].box;
        int level = level_of(fmax(box.width, box.height));
        size_t *head =
            chain(&grid, items[i].class_index, level, cell_of(box.y + box.height / 2, level),
                  cell_of(box.x + box.width / 2, level));
        items[kept] = items[i];
        grid.next[kept] = *head;
        *head = ++kept;
    }
    return kept;
}
