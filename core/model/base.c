#include "core/model/base.h"

/* conf/base.safetensors */
extern const char pt_base_file[], pt_base_file_end[];

pt_model *pt_base_model(pt_error *err) {
    return pt_model_parse(pt_base_file, (size_t)(pt_base_file_end - pt_base_file), err);
}
