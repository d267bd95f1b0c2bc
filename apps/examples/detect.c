// Prints the craters, dunes and mountains in an 8-bit image, using the built-in model.
#include <stdio.h>

#include <data/image/image.h>
#include <yoco.h>

int main(int count, char **words) {
    YocoError error = {"usage: detect IMAGE, with 8 bits a sample"};
    YocoImage image = {0};
    YocoFrameDetector *detector = NULL;
    if (count == 2 && yoco_image_read(words[1], &image, &error) && image.type == YOCO_SAMPLE_U8) {
        YocoOptions options = {image.width, image.height, .channels = image.channels};
        detector = yoco_open(&options, error.message);
    }
    if (detector) { // a camera's loop would repeat this block
        size_t stride = (size_t)image.width * image.channels;
        YocoFindings found = yoco_detect_frame(detector, image.pixels, stride, YOCO_SUN_UNKNOWN);
        for (const YocoFound *item = found.items; item < found.items + found.count; item++)
            printf("%s %.2f at %.0f,%.0f size %.0fx%.0f\n", item->class_name, item->score, item->x,
                   item->y, item->width, item->height);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    int status = detector ? 0 : 1;
    yoco_close(detector);
    yoco_image_free(&image);
    return status;
}
