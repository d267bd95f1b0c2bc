// JPEG (ITU-T T.81), baseline and progressive.
//
// Each colour component is cut into blocks of 8 x 8, and each block is stored as 64 rounded
// cosine coefficients. segments.c reads the headers and tables, scan.c reads the coefficients,
// pixels_simd.c turns them into pixels, and jpeg.c runs the three in turn.
#ifndef YOCO_DATA_JPEG_H
#define YOCO_DATA_JPEG_H

#include "data/compress/input.h"
#include "ops/simd/dispatch.h"

// Neighbouring blocks are kept in groups, a block to a vector lane.
enum { YOCO_JPEG_GROUP = 16 };
typedef struct {
    int16_t coefficients[64][YOCO_JPEG_GROUP];
} YocoJpegGroup;

// How many words there are of each length from 1 to 16, and their symbols in order.
typedef struct {
    bool defined;
    uint8_t counts[16], symbols[256];
} YocoJpegCode;

typedef struct {
    int id, quantiser_index;
    int across, down;  // its blocks in a unit: a subsampled component has fewer than the others
    int width, height; // in its own samples
    uint16_t quantiser[64];
    // [kept_rows, groups_across]. A progressive image keeps every row of blocks; a baseline
    // image only those of one row of units.
    YocoJpegGroup *groups;
    int groups_across, kept_rows;
    uint8_t *samples; // rows of `stride` bytes
    size_t stride;
} YocoJpegComponent;

// A scan holds coefficients `first` to `last` of some components, down to bit `low_bit`.
typedef struct {
    int count, components[4], dc_codes[4], ac_codes[4];
    int first, last, low_bit;
    bool refines; // it adds one bit to what earlier scans gave
} YocoJpegScan;

typedef struct {
    int width, height;
    int count; // of components
    int most_across, most_down, units_across, units_down;
    bool progressive, has_jfif, ended;
    int adobe_transform, orientation, restart_interval;
    YocoJpegComponent components[4];
    uint16_t quantisers[4][64];
    YocoJpegCode codes[2][4]; // for DC and for AC coefficients
    YocoJpegScan scan;
    uint64_t offset; // of the next byte to read
} YocoJpeg;

// Where each coefficient lies in a block. Damaged data can count up to 15 past the end.
extern const uint8_t yoco_jpeg_zigzag[64 + 16];

// Reads up to the data of the next scan, or to the end of the image.
bool yoco_jpeg_read_segments(YocoJpeg *jpeg, const YocoInput *input, YocoError *error);
// Reads that data, from an input in memory.
bool yoco_jpeg_read_scan(YocoJpeg *jpeg, const YocoInput *input, YocoError *error);

typedef struct {
    // Turns a row of blocks into 8 rows of samples, and zeroes their coefficients.
    void (*transform)(YocoJpegComponent *component, int block_row);
    // Row `y` of a component at the image's resolution. `room` holds the width plus 8.
    const uint8_t *(*upsample)(const YocoJpeg *jpeg, const YocoJpegComponent *component, int y,
                               uint8_t *room);
    void (*ycc_to_rgb)(const uint8_t *const *rows, size_t width, uint8_t *rgb);
} YocoJpegKernels;
YOCO_SIMD_DECLARE(YocoJpegKernels, yoco_jpeg_kernels);

#endif
