// yoco's detector for a program of your own, in the style of flight software: opening it takes all
// the memory that it will ever need. After that, a frame causes no allocation, no file access and
// no printing, whatever it shows.
//
//     char message[YOCO_MESSAGE_SIZE];
//     YocoOptions options = {.width = 640, .height = 480};
//     YocoFrameDetector *detector = yoco_open(&options, message);
//     YocoFindings found = yoco_detect_frame(detector, pixels, 640, YOCO_SUN_UNKNOWN);
//
// Detectors share nothing, so each may run in its own thread. Each serves one thread at a time.
// Build with `cc program.c $(pkg-config --cflags --libs yoco)`.
#ifndef YOCO_H
#define YOCO_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { YOCO_MESSAGE_SIZE = 1024, YOCO_FRAME_MAX_SIDE = 4096 };
#define YOCO_SUN_UNKNOWN NAN

// Only the size is required: zero takes the default.
typedef struct {
    int width, height; // of every frame, in pixels
    int channels;      // bytes a pixel: 1 grey (default), 2 grey and alpha, 3 RGB, 4 RGBA
    const char *model; // a .safetensors file (default: the built-in terrain model)
    double confidence; // the least score to report (default 0.25)
    int threads;       // that share each frame, the caller's included (default 1)
} YocoOptions;

typedef struct {
    double x, y, width, height; // in pixels; x and y are the top left corner
    double score;               // from 0 to 1
    int class_index;
    const char *class_name; // lasts until yoco_close
} YocoFound;

typedef struct {
    const YocoFound *items; // by falling score; they last until the detector's next frame
    size_t count;
    double sun;          // the direction that was used; NaN if the model has no use for it
    const char *problem; // NULL, or why the frame was not looked at
} YocoFindings;

typedef struct YocoFrameDetector YocoFrameDetector;

// On failure, returns NULL and writes the cause to `message`.
YocoFrameDetector *yoco_open(const YocoOptions *options, char message[YOCO_MESSAGE_SIZE]);

// `pixels` is the top row, and `stride` the bytes from one row to the next. `sun` is the direction
// towards the sun, in degrees clockwise from the top. Finding an unknown sun takes four times as
// long, so pass the result's `sun` to the frames that follow.
YocoFindings yoco_detect_frame(YocoFrameDetector *detector, const uint8_t *pixels, size_t stride,
                               double sun);

// Accepts NULL.
void yoco_close(YocoFrameDetector *detector);

#ifdef __cplusplus
}
#endif

#endif
