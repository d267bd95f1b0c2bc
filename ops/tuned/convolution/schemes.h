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
// middle tap on the odd ones. Its backward pass ("up") interleaves the same two parts. There,
// several products share a transformed input, a weight or an output, so each lists its three
// points. Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks", 2015.
#ifndef YOCO_OPS_SCHEMES_H
#define YOCO_OPS_SCHEMES_H

enum { MOST_POINTS = 9 };

typedef float YocoSchemeMatrix[MOST_POINTS][MOST_POINTS];

typedef struct {
    const char *name;
    int window, step, pad; // tile t reads `window` inputs from t * step - pad
    int taps, outputs;
    int in_points, weight_points, out_points, products;
    unsigned char in_of[MOST_POINTS], weight_of[MOST_POINTS], out_of[MOST_POINTS]; // by product
    YocoSchemeMatrix input;  // B [in_points, window]
    YocoSchemeMatrix weight; // G [weight_points, taps]
    YocoSchemeMatrix output; // A [outputs, out_points]
} YocoScheme;

typedef enum {
    POINTWISE,
    POINTWISE_DOWN,
    POINTWISE_UP,
    DIRECT,
    DIRECT_DOWN,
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
    case DIRECT: action(&SCHEMES[DIRECT]); break;                                                  \
    case DIRECT_DOWN: action(&SCHEMES[DIRECT_DOWN]); break;                                        \
    case SAME_2: action(&SCHEMES[SAME_2]); break;                                                  \
    case SAME_4: action(&SCHEMES[SAME_4]); break;                                                  \
    case DOWN_2: action(&SCHEMES[DOWN_2]); break;                                                  \
    case DOWN_4: action(&SCHEMES[DOWN_4]); break;                                                  \
    case UP_2: action(&SCHEMES[UP_2]); break;                                                      \
    case UP_4: action(&SCHEMES[UP_4]); break;                                                      \
    }

// clang-format off
#define IN_ORDER {0, 1, 2, 3, 4, 5, 6, 7, 8}
#define ONE_POINT .window = 1, .taps = 1, .in_points = 1, .weight_points = 1, .out_points = 1, \
                  .products = 1, .input = {{1}}, .weight = {{1}}, .output = {{1}}
#define IDENTITY {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
#define DEFINITION .window = 3, .pad = 1, .taps = 3, .outputs = 1, .products = 3, .in_points = 3, \
                   .weight_points = 3, .out_points = 1, .in_of = IN_ORDER, .weight_of = IN_ORDER, \
                   .input = IDENTITY, .weight = IDENTITY, .output = {{1}}
#define STRIDED_2 .taps = 3, .products = 5, .weight_points = 4, .weight_of = {0, 1, 2, 3, 3}, \
                  .weight = {{-1, 0, 0}, {1, 0, 1}, {0, 0, 1}, {0, 1, 0}}
#define STRIDED_4 .taps = 3, .products = 9, .weight_points = 6, \
                  .weight_of = {0, 1, 2, 3, 4, 5, 5, 5, 5}, \
                  .weight = {{0.5f, 0, 0}, {-0.5f, 0, -0.5f}, {-1 / 6.f, 0, 1 / 6.f}, \
                             {1 / 6.f, 0, 1 / 3.f}, {0, 0, 1}, {0, 1 / 6.f, 0}}

static const YocoScheme SCHEMES[] = {
    [POINTWISE] = {"1x1", ONE_POINT, .step = 1, .outputs = 1},
    [POINTWISE_DOWN] = {"1x1 down", ONE_POINT, .step = 2, .outputs = 1},
    [POINTWISE_UP] = {"1x1 up", ONE_POINT, .step = 1, .outputs = 2},

    [DIRECT] = {"direct", DEFINITION, .step = 1},
    [DIRECT_DOWN] = {"direct down", DEFINITION, .step = 2},

    [SAME_2] = {"F(2,3)", .window = 4, .step = 2, .pad = 1, .taps = 3, .outputs = 2,
        .in_points = 4, .weight_points = 4, .out_points = 4, .products = 4,
        .in_of = IN_ORDER, .weight_of = IN_ORDER, .out_of = IN_ORDER,
        .input = {{-1,  0, 1, 0},
                  { 0,  1, 1, 0},
                  { 0, -1, 1, 0},
                  { 0, -1, 0, 1}},
        .weight = {{-1, 0, 0}, {0.5f, 0.5f, 0.5f}, {0.5f, -0.5f, 0.5f}, {0, 0, 1}},
        .output = {{1, 1,  1, 0},
                   {0, 1, -1, 1}}},
    [SAME_4] = {"F(4,3)", .window = 6, .step = 4, .pad = 1, .taps = 3, .outputs = 4,
        .in_points = 6, .weight_points = 6, .out_points = 6, .products = 6,
        .in_of = IN_ORDER, .weight_of = IN_ORDER, .out_of = IN_ORDER,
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

    [DOWN_2] = {"F(2,3) down", STRIDED_2, .window = 5, .step = 4, .pad = 1, .outputs = 2,
        .in_points = 5, .out_points = 3, .in_of = IN_ORDER, .out_of = {0, 1, 2, 0, 2},
        .input = {{-1, 0,  1, 0, 0},
                  { 0, 0,  1, 0, 0},
                  { 0, 0, -1, 0, 1},
                  { 0, 1,  0, 0, 0},
                  { 0, 0,  0, 1, 0}},
        .output = {{1, 1, 0},
                   {0, 1, 1}}},
    [DOWN_4] = {"F(4,3) down", STRIDED_4, .window = 9, .step = 8, .pad = 1, .outputs = 4,
        .in_points = 9, .out_points = 5, .in_of = IN_ORDER, .out_of = {0, 1, 2, 3, 4, 0, 1, 2, 3},
        .input = {{2, 0, -1,  0, -2,  0,  1,  0, 0},
                  {0, 0, -2,  0, -1,  0,  1,  0, 0},
                  {0, 0,  2,  0, -3,  0,  1,  0, 0},
                  {0, 0, -1,  0,  0,  0,  1,  0, 0},
                  {0, 0,  2,  0, -1,  0, -2,  0, 1},
                  {0, 6,  0, -3,  0, -6,  0,  3, 0},
                  {0, 0,  0,  6,  0,  3,  0, -3, 0},
                  {0, 0,  0, -2,  0,  3,  0, -1, 0},
                  {0, 0,  0, -1,  0,  0,  0,  1, 0}},
        .output = {{1, 1,  1, 1, 0},
                   {0, 1, -1, 2, 0},
                   {0, 1,  1, 4, 0},
                   {0, 1, -1, 8, 1}}},

    [UP_2] = {"F(2,3) up", STRIDED_2, .window = 3, .step = 2, .outputs = 4,
        .in_points = 3, .out_points = 5, .in_of = {0, 1, 2, 0, 1}, .out_of = IN_ORDER,
        .input = {{-1,  1, 0},
                  { 0,  1, 0},
                  { 0, -1, 1}},
        .output = {{0, 0, 0, -1, 1},
                   {1, 1, 0,  0, 0},
                   {0, 0, 0,  0, 1},
                   {0, 1, 1,  0, 0}}},
    [UP_4] = {"F(4,3) up", STRIDED_4, .window = 5, .step = 4, .outputs = 8,
        .in_points = 5, .out_points = 9, .in_of = {0, 1, 2, 3, 4, 0, 1, 2, 3}, .out_of = IN_ORDER,
        .input = {{2, -1, -2,  1, 0},
                  {0, -2, -1,  1, 0},
                  {0,  2, -3,  1, 0},
                  {0, -1,  0,  1, 0},
                  {0,  2, -1, -2, 1}},
        .output = {{0, 0,  0, 0, 0, 3, -3, -1, 1},
                   {1, 1,  1, 1, 0, 0,  0,  0, 0},
                   {0, 0,  0, 0, 0, 0, -3,  1, 2},
                   {0, 1, -1, 2, 0, 0,  0,  0, 0},
                   {0, 0,  0, 0, 0, 0, -3, -1, 4},
                   {0, 1,  1, 4, 0, 0,  0,  0, 0},
                   {0, 0,  0, 0, 0, 0, -3,  1, 8},
                   {0, 1, -1, 8, 1, 0,  0,  0, 0}}},
};
// clang-format on

#endif
