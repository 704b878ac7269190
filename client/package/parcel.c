#include "client/package/parcel.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char release[32];
    pt_fold fold;
    pt_costs costs;
    size_t market_count;
} head;

/* Its name, its inputs' names, its bars and their inputs follow it, in that order. */
typedef struct pt_parcel_market {
    pt_bar_file file;
    pt_costs costs;
    size_t name_size;
    char *name;
} market;

static void write_market(FILE *out, const pt_basket *basket, size_t index, int64_t end) {
    const char *name = basket->members[index].name;
    const pt_bar_file *file = basket->members[index].file;
    const market m = {pt_bar_file_part(file, 0, pt_bars_find(file->bars, file->count, end)),
                      *pt_basket_given_costs(basket, index), .name_size = strlen(name) + 1};
    fwrite(&m, sizeof m, 1, out);
    fwrite(name, 1, m.name_size, out);
    for (size_t i = 0; i < file->input_count; i++)
        fwrite(file->input_names[i], PT_INPUT_NAME_BYTES, 1, out);
    fwrite(file->bars, sizeof *file->bars, m.file.count, out);
    for (size_t t = 0; file->input_count && t < m.file.count; t++)
        fwrite(file->bars[t].inputs, sizeof(double), file->input_count, out);
}

void pt_parcel_write(FILE *out, const pt_basket *basket, const pt_fold *fold) {
    fwrite(&(head){PT_VERSION, *fold, basket->costs, basket->count}, sizeof(head), 1, out);
    for (size_t i = 0; i < basket->count; i++) write_market(out, basket, i, fold->from);
}

/* Returns a copy of the next items, or NULL. */
static void *take(FILE *in, size_t size, size_t count) {
    void *items = calloc(count + 1, size);
    if (items && fread(items, size, count, in) == count) return items;
    free(items);
    return NULL;
}

static bool read_market(FILE *in, market *m) {
    market sent;
    if (fread(&sent, sizeof sent, 1, in) != 1) return false;
    *m = sent;
    pt_bar_file *file = &m->file;
    file->summary = NULL;
    m->name = take(in, 1, m->name_size);
    file->input_names = take(in, PT_INPUT_NAME_BYTES, file->input_count);
    file->bars = take(in, sizeof *file->bars, file->count);
    file->input_values = take(in, sizeof(double), file->count * file->input_count);
    if (!m->name || !file->input_names || !file->bars || !file->input_values) return false;
    for (size_t t = 0; t < file->count; t++)
        file->bars[t].inputs =
            file->input_count ? file->input_values + t * file->input_count : NULL;
    return true;
}

static pt_code read_parcel(pt_parcel *p, FILE *in, pt_error *err) {
    head h = {0};
    if (fread(&h, sizeof h, 1, in) != 1 || strcmp(h.release, PT_VERSION) != 0)
        return pt_fail(err, PT_ERR_INVALID,
                       "a worker has pareto " PT_VERSION ", but the fold comes from %.31s",
                       h.release);
    p->members = calloc(h.market_count, sizeof *p->members);
    p->markets = calloc(h.market_count, sizeof *p->markets);
    if (!p->members || !p->markets) return pt_fail_memory(err);
    p->fold = h.fold;
    p->basket = (pt_basket){p->members, h.market_count, h.costs};
    for (size_t i = 0; i < h.market_count; i++) {
        market *m = &p->markets[i];
        if (!read_market(in, m))
            return feof(in) ? pt_fail(err, PT_ERR_INVALID, "the fold's bars are cut short")
                            : pt_fail_memory(err);
        p->members[i] = (pt_member){m->name, &m->file, &m->costs};
    }
    return PT_OK;
}

pt_code pt_parcel_read(pt_parcel *parcel, const char *bytes, size_t size, pt_error *err) {
    *parcel = (pt_parcel){0};
    FILE *in = fmemopen((char *)bytes, size, "r");
    if (!in) return pt_fail_memory(err);
    pt_code rc = read_parcel(parcel, in, err);
    fclose(in);
    return rc;
}

void pt_parcel_free(pt_parcel *parcel) {
    for (size_t i = 0; i < parcel->basket.count; i++) {
        pt_bar_file_free(&parcel->markets[i].file);
        free(parcel->markets[i].name);
    }
    free(parcel->markets);
    free(parcel->members);
}
