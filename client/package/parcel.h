/* client/package/parcel.h: one fold with the bars that it learns from, as bytes for another process
 * of the same release. That process then needs no file, and never sees the fold's future. */
#pragma once

#include <stdio.h>

#include "core/train/folds.h"

void pt_parcel_write(FILE *out, const pt_basket *basket, const pt_fold *fold);

typedef struct {
    pt_fold fold;
    pt_basket basket;
    pt_member *members;
    struct pt_parcel_market *markets;
} pt_parcel;

/* Free the parcel whatever this returns. */
pt_code pt_parcel_read(pt_parcel *parcel, const char *bytes, size_t size, pt_error *err);
void pt_parcel_free(pt_parcel *parcel);
