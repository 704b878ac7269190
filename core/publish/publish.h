/* core/publish/publish.h: how a model reaches the path that it is served from, losing no other.
 *
 * Beside NAME.safetensors lie NAME.previous, the model that it replaced, and NAME.candidate, the
 * newest one that was held back. Older ones are NAME.previous.N and NAME.candidate.N. */
#pragma once

#include "base/path.h"
#include "core/model/model.h"

/* The right to write at one path, which one process or thread has at a time. */
typedef struct pt_publisher pt_publisher;

/* What was done, for the caller to report. */
typedef struct {
    pt_path written; /* Where the model is now. */
    pt_path kept;    /* Where the file that had that name is now; empty if there was none. */
    bool servable;   /* Whether the daemon serves such a name. */
} pt_published;

/* Fails if the path could not be written, so that a run finds out before it trains. */
pt_code pt_publish_check(const char *path, pt_error *err);

/* Waits until nobody else is publishing in the path's folder, and clears up after a killed run.
 * Hold it from reading the present model until the new one is written. NULL sets err. */
pt_publisher *pt_publish_lock(const char *path, pt_error *err);
/* Accepts NULL. */
void pt_publish_unlock(pt_publisher *publisher);
/* Whether there is a file at the path, which need not be a model. */
bool pt_publish_replaces(const pt_publisher *publisher);

/* After a failure or a kill of any of these, every earlier file is whole, and the path holds the
 * old model or the new one. */

/* Saves the model at the path; the file that was there becomes NAME.previous. */
pt_code pt_publish_model(pt_publisher *publisher, pt_model *model, pt_published *done,
                         pt_error *err);
/* Saves the model as NAME.candidate, with the reason as `held_back` in its training record. */
pt_code pt_publish_candidate(pt_publisher *publisher, pt_model *model, const char *reason,
                             pt_published *done, pt_error *err);
/* As pt_publish_model, with a copy of a model file such as a candidate. */
pt_code pt_publish_file(pt_publisher *publisher, const char *file, pt_published *done,
                        pt_error *err);
/* Puts the newest previous model that differs from the present one back at the path. The present
 * one becomes NAME.candidate, so each call goes one step further back. */
pt_code pt_publish_rollback(pt_publisher *publisher, pt_published *done, pt_error *err);
