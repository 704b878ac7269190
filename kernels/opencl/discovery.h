/* kernels/opencl/discovery.h: the devices that the drivers offer, and why none is a GPU. */
#pragma once

#include "kernels/opencl/runtime.h"

enum { PT_CL_NVIDIA = 0x10de, PT_CL_INTEL = 0x8086 }; /* Values of CL_DEVICE_VENDOR_ID. */

/* Returns a property that is an integer of any size, or 0. */
cl_ulong pt_cl_number(cl_device_id id, cl_device_info property);
/* Copies a property that is text, or leaves `out` empty. */
void pt_cl_text(cl_device_id id, cl_device_info property, char *out, size_t size);

/* Returns the device with that number in pt_device_list, or the best for 0, and describes it. With
 * gpu_only it takes only a GPU. NULL with err set. */
cl_device_id pt_cl_find(size_t number, bool gpu_only, pt_device_entry *entry, pt_error *err);
