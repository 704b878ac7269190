/* daemon/observe/spool.h: a queue of records in a mapped file. A record that has been committed is
 * there again after the process has died, until it is dropped. The caller's lock must cover each
 * call, except where noted. */
#pragma once

#include "daemon/observe/mapping.h"

typedef struct {
    size_t offset;
    uint32_t number; /* Counts the records, and may wrap. */
} pt_spool_place;

/* Where the lines of the oldest records are about to go. */
typedef struct {
    uint64_t inode, offset;
} pt_spool_target;

typedef struct {
    pt_mapping mapping;
    uint64_t format;
    pt_spool_place tail, head; /* The oldest record, and the one to come. */
} pt_spool;

/* Finds the records that an earlier process left at a borrowed path, if they have this format. */
pt_code pt_spool_open(pt_spool *spool, const char *path, size_t capacity, uint64_t format,
                      pt_error *err);
static inline uint32_t pt_spool_count(const pt_spool *s) { return s->head.number - s->tail.number; }

/* Returns room for a record, aligned to 8 bytes, or NULL if there is none now. */
void *pt_spool_reserve(pt_spool *spool, size_t size);
void pt_spool_commit(pt_spool *spool);
/* Gets room ready beyond a recent head, so that adding seldom waits for it. Needs no lock. */
void pt_spool_prepare(pt_spool *spool, pt_spool_place head);

/* Returns the record at a place before the head and moves on, or NULL if it is damaged. Needs no
 * lock. */
const void *pt_spool_read(const pt_spool *spool, pt_spool_place *place);
/* Forgets the records before a place. */
void pt_spool_drop(pt_spool *spool, pt_spool_place place);
/* A target holds for the records from the tail on, so it ends with the next drop. */
void pt_spool_set_target(pt_spool *spool, pt_spool_target target);
bool pt_spool_get_target(const pt_spool *spool, pt_spool_target *target);

/* Replaces the file of an empty spool, if that has been lost. */
void pt_spool_repair(pt_spool *spool);
/* The file stays only if it holds records. */
void pt_spool_close(pt_spool *spool);
