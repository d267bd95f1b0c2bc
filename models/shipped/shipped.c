#include "models/shipped/shipped.h"

YocoModel *yoco_shipped_model(YocoError *error) {
    yoco_error_set(error, "no model is built in yet");
    return NULL;
}
