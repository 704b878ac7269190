/* The file is a header and a ring of entries. The header says only where the oldest entry is. Each
 * has its number and a checksum, which is stored last, so the queue ends at the first that is
 * stale, half written or damaged. */
#include "daemon/observe/spool.h"

#include <sys/param.h>

#include "daemon/base/log.h"

typedef struct {
    uint64_t format;
    _Atomic uint64_t tail;        /* Packed, so that one store moves it. */
    _Atomic uint64_t target_tail; /* The tail for which the target holds. */
    pt_spool_target target;
} header;

typedef struct {
    uint32_t number;
    uint32_t words; /* Of the record. With none, the ring goes on at its start. */
    _Atomic uint64_t checksum;
    uint64_t record[];
} entry;

enum { START = sizeof(header), WORD = sizeof(uint64_t), MOST_AHEAD = 4 << 20 };

static header *header_of(const pt_spool *s) { return (header *)s->mapping.bytes; }
static entry *entry_at(const pt_spool *s, size_t at) { return (entry *)(s->mapping.bytes + at); }
static size_t stride(size_t words) { return sizeof(entry) + words * WORD; }
static uint64_t pack(pt_spool_place p) { return (uint64_t)p.number << 32 | p.offset / WORD; }

/* A plain sum is enough against pages that are old or zero, and takes no time to speak of. */
static uint64_t checksum(const entry *e, uint32_t words) {
    uint64_t sum = ~((uint64_t)e->number << 32 | words);
    for (uint32_t i = 0; i < words; i++) sum += e->record[i];
    return sum;
}

static const entry *find(const pt_spool *s, pt_spool_place place) {
    size_t size = s->mapping.size;
    if (place.offset < START || place.offset + sizeof(entry) > size) return NULL;
    const entry *e = entry_at(s, place.offset);
    uint32_t words = e->words;
    bool sound = e->number == place.number && place.offset + stride(words) <= size &&
                 e->checksum == checksum(e, words);
    return sound ? e : NULL;
}

const void *pt_spool_read(const pt_spool *s, pt_spool_place *place) {
    size_t at = place->offset;
    const entry *e = find(s, *place);
    if (e && !e->words) e = find(s, (pt_spool_place){at = START, place->number});
    if (!e || !e->words) return NULL;
    *place = (pt_spool_place){at + stride(e->words), place->number + 1};
    return e->record;
}

void pt_spool_drop(pt_spool *s, pt_spool_place place) {
    s->tail = place;
    /* Starting over keeps a steady load within a few pages, which stay warm. */
    if (!pt_spool_count(s)) s->head.offset = s->tail.offset = START;
    header_of(s)->tail = pack(s->tail);
}

static void write_header(pt_spool *s) {
    pt_spool_drop(s, s->tail);
    header_of(s)->format = s->format;
}

pt_code pt_spool_open(pt_spool *s, const char *path, size_t capacity, uint64_t format,
                      pt_error *err) {
    *s = (pt_spool){.format = format};
    if (pt_mapping_open(&s->mapping, path, capacity, err) != PT_OK) return err->code;
    const header *h = header_of(s);
    if (h->format == format) {
        s->head = s->tail = (pt_spool_place){(h->tail & UINT32_MAX) * WORD, h->tail >> 32};
        while (pt_spool_read(s, &s->head)) continue;
    } else if (h->format) {
        pt_log(LOG_WARNING, "journal: %s is damaged or of another version; starting anew", path);
        pt_mapping_renew(&s->mapping);
    }
    write_header(s);
    return PT_OK;
}

static void seal(entry *e) {
    atomic_store_explicit(&e->checksum, checksum(e, e->words), memory_order_release);
}

static entry *begin_entry(const pt_spool *s, size_t words) {
    entry *e = entry_at(s, s->head.offset);
    e->number = s->head.number;
    e->words = (uint32_t)words;
    return e;
}

void *pt_spool_reserve(pt_spool *s, size_t size) {
    size_t words = howmany(size, WORD);
    size_t room = stride(words) + sizeof(entry); /* The next may be the one that ends the ring. */
    if (s->head.offset < s->tail.offset) {
        if (s->head.offset + room > s->tail.offset) return NULL;
    } else if (!pt_mapping_grow(&s->mapping, s->head.offset + room)) {
        if (START + room > s->tail.offset) return NULL;
        seal(begin_entry(s, 0));
        s->head.offset = START;
    }
    return begin_entry(s, words)->record;
}

void pt_spool_commit(pt_spool *s) {
    entry *e = entry_at(s, s->head.offset);
    seal(e);
    s->head = (pt_spool_place){s->head.offset + stride(e->words), s->head.number + 1};
}

void pt_spool_prepare(pt_spool *s, pt_spool_place head) {
    pt_mapping_grow(&s->mapping,
                    MIN(head.offset + MIN(head.offset, MOST_AHEAD), s->mapping.capacity));
}

void pt_spool_set_target(pt_spool *s, pt_spool_target target) {
    header *h = header_of(s);
    h->target_tail = 0;
    h->target = target;
    h->target_tail = pack(s->tail);
}

bool pt_spool_get_target(const pt_spool *s, pt_spool_target *target) {
    *target = header_of(s)->target;
    return header_of(s)->target_tail == pack(s->tail);
}

void pt_spool_repair(pt_spool *s) {
    if (pt_mapping_is_lost(&s->mapping) && pt_mapping_renew(&s->mapping)) write_header(s);
}

void pt_spool_close(pt_spool *s) { pt_mapping_close(&s->mapping, pt_spool_count(s) > 0); }
