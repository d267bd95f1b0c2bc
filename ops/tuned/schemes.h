// Every convolution here is one algorithm, Winograd's, with different small matrices.
//
// In one dimension, a tile of outputs comes from a window of inputs d and the taps g as
//
//     outputs = A ((G g) * (B d))            * is element by element, over the "points"
//
// F(4,3) so gets 4 outputs from 6 multiplications where the definition needs 12. In two dimensions
// each matrix is applied down the columns and then along the rows: 36 for 144. With many channels,
// the product at each point becomes a matrix product, which is where the time goes.
//
// Stride 2 splits into the outer taps, which make a 2-tap filter on the even samples, and the
// middle tap on the odd ones. Its backward pass ("up") interleaves the same two parts.
// Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks", 2015.
#ifndef YOCO_OPS_SCHEMES_H
#define YOCO_OPS_SCHEMES_H

enum { MOST_POINTS = 9 };

typedef float YocoSchemeMatrix[MOST_POINTS][MOST_POINTS];

typedef struct {
    const char *name;
    int taps, points, outputs;
    int window, step, pad;   // tile t reads `window` inputs from t * step - pad
    YocoSchemeMatrix input;  // B [points, window]
    YocoSchemeMatrix weight; // G [points, taps]
    YocoSchemeMatrix output; // A [outputs, points]
} YocoScheme;

typedef enum {
    POINTWISE,
    POINTWISE_DOWN,
    POINTWISE_UP,
    SAME_2,
    SAME_4,
    DOWN_2,
    DOWN_4,
    UP_2,
    UP_4
} YocoSchemeName;

// Calls `action` with the scheme as a constant, so that the compiler unrolls its matrices and
// drops their zeros.
#define WITH_SCHEME(name, action)                                                                  \
    switch (name) {                                                                                \
    case POINTWISE: action(&SCHEMES[POINTWISE]); break;                                            \
    case POINTWISE_DOWN: action(&SCHEMES[POINTWISE_DOWN]); break;                                  \
    case POINTWISE_UP: action(&SCHEMES[POINTWISE_UP]); break;                                      \
    case SAME_2: action(&SCHEMES[SAME_2]); break;                                                  \
    case SAME_4: action(&SCHEMES[SAME_4]); break;                                                  \
    case DOWN_2: action(&SCHEMES[DOWN_2]); break;                                                  \
    case DOWN_4: action(&SCHEMES[DOWN_4]); break;                                                  \
    case UP_2: action(&SCHEMES[UP_2]); break;                                                      \
    case UP_4: action(&SCHEMES[UP_4]); break;                                                      \
    }

// clang-format off
static const YocoScheme SCHEMES[] = {
    [POINTWISE] = {"1x1", .taps = 1, .points = 1, .outputs = 1, .window = 1, .step = 1,
        .input = {{1}}, .weight = {{1}}, .output = {{1}}},
    [POINTWISE_DOWN] = {"1x1 down", .taps = 1, .points = 1, .outputs = 1, .window = 1, .step = 2,
        .input = {{1}}, .weight = {{1}}, .output = {{1}}},
    [POINTWISE_UP] = {"1x1 up", .taps = 1, .points = 1, .outputs = 2, .window = 1, .step = 1,
        .input = {{1}}, .weight = {{1}}, .output = {{1}, {0}}},

    [SAME_2] = {"F(2,3)", .taps = 3, .points = 4, .outputs = 2, .window = 4, .step = 2, .pad = 1,
        .input = {{-1,  0, 1, 0},
                  { 0,  1, 1, 0},
                  { 0, -1, 1, 0},
                  { 0, -1, 0, 1}},
        .weight = {{-1, 0, 0}, {0.5f, 0.5f, 0.5f}, {0.5f, -0.5f, 0.5f}, {0, 0, 1}},
        .output = {{1, 1,  1, 0},
                   {0, 1, -1, 1}}},
    [SAME_4] = {"F(4,3)", .taps = 3, .points = 6, .outputs = 4, .window = 6, .step = 4, .pad = 1,
        .input = {{4,  0, -5,  0, 1, 0},
                  {0, -4, -4,  1, 1, 0},
                  {0,  4, -4, -1, 1, 0},
                  {0, -2, -1,  2, 1, 0},
                  {0,  2, -1, -2, 1, 0},
                  {0,  4,  0, -5, 0, 1}},
        .weight = {{ 1 / 4.f,          0,        0},
                   {-1 / 6.f,   -1 / 6.f, -1 / 6.f},
                   {-1 / 6.f,    1 / 6.f, -1 / 6.f},
                   {1 / 24.f,   1 / 12.f,  1 / 6.f},
                   {1 / 24.f,  -1 / 12.f,  1 / 6.f},
                   {       0,          0,        1}},
        .output = {{1, 1,  1, 1,  1, 0},
                   {0, 1, -1, 2, -2, 0},
                   {0, 1,  1, 4,  4, 0},
                   {0, 1, -1, 8, -8, 1}}},

    [DOWN_2] = {"F(2,3) down", .taps = 3, .points = 5, .outputs = 2, .window = 5, .step = 4, .pad = 1,
        .input = {{-1, 0,  1, 0, 0},
                  { 0, 0,  1, 0, 0},
                  { 0, 0, -1, 0, 1},
                  { 0, 1,  0, 0, 0},
                  { 0, 0,  0, 1, 0}},
        .weight = {{-1, 0, 0}, {1, 0, 1}, {0, 0, 1}, {0, 1, 0}, {0, 1, 0}},
        .output = {{1, 1, 0, 1, 0},
                   {0, 1, 1, 0, 1}}},
    [DOWN_4] = {"F(4,3) down", .taps = 3, .points = 9, .outputs = 4, .window = 9, .step = 8, .pad = 1,
        .input = {{2, 0, -1, 0, -2, 0,  1, 0, 0},
                  {0, 0, -2, 0, -1, 0,  1, 0, 0},
                  {0, 0,  2, 0, -3, 0,  1, 0, 0},
                  {0, 0, -1, 0,  0, 0,  1, 0, 0},
                  {0, 0,  2, 0, -1, 0, -2, 0, 1},
                  {0, 1,  0, 0,  0, 0,  0, 0, 0},
                  {0, 0,  0, 1,  0, 0,  0, 0, 0},
                  {0, 0,  0, 0,  0, 1,  0, 0, 0},
                  {0, 0,  0, 0,  0, 0,  0, 1, 0}},
        .weight = {{0.5f, 0, 0}, {-0.5f, 0, -0.5f}, {-1 / 6.f, 0, 1 / 6.f}, {1 / 6.f, 0, 1 / 3.f},
                   {0, 0, 1}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}},
        .output = {{1, 1,  1, 1, 0, 1, 0, 0, 0},
                   {0, 1, -1, 2, 0, 0, 1, 0, 0},
                   {0, 1,  1, 4, 0, 0, 0, 1, 0},
                   {0, 1, -1, 8, 1, 0, 0, 0, 1}}},

    [UP_2] = {"F(2,3) up", .taps = 3, .points = 5, .outputs = 4, .window = 3, .step = 2,
        .input = {{-1,  1, 0},
                  { 0,  1, 0},
                  { 0, -1, 1},
                  { 1,  0, 0},
                  { 0,  1, 0}},
        .weight = {{-1, 0, 0}, {1, 0, 1}, {0, 0, 1}, {0, 1, 0}, {0, 1, 0}},
        .output = {{0, 0, 0, 1, 0},
                   {1, 1, 0, 0, 0},
                   {0, 0, 0, 0, 1},
                   {0, 1, 1, 0, 0}}},
    [UP_4] = {"F(4,3) up", .taps = 3, .points = 9, .outputs = 8, .window = 5, .step = 4,
        .input = {{2, -1, -2,  1, 0},
                  {0, -2, -1,  1, 0},
                  {0,  2, -3,  1, 0},
                  {0, -1,  0,  1, 0},
                  {0,  2, -1, -2, 1},
                  {1,  0,  0,  0, 0},
                  {0,  1,  0,  0, 0},
                  {0,  0,  1,  0, 0},
                  {0,  0,  0,  1, 0}},
        .weight = {{0.5f, 0, 0}, {-0.5f, 0, -0.5f}, {-1 / 6.f, 0, 1 / 6.f}, {1 / 6.f, 0, 1 / 3.f},
                   {0, 0, 1}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}},
        .output = {{0, 0,  0, 0, 0, 1, 0, 0, 0},
                   {1, 1,  1, 1, 0, 0, 0, 0, 0},
                   {0, 0,  0, 0, 0, 0, 1, 0, 0},
                   {0, 1, -1, 2, 0, 0, 0, 0, 0},
                   {0, 0,  0, 0, 0, 0, 0, 1, 0},
                   {0, 1,  1, 4, 0, 0, 0, 0, 0},
                   {0, 0,  0, 0, 0, 0, 0, 0, 1},
                   {0, 1, -1, 8, 1, 0, 0, 0, 0}}},
};
// clang-format on

#endif
