/* tests/daemon/fixture.h: requests, models and expectations that the daemon's suites share. What
 * these return lives until the test ends. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/daemon.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

typedef Pareto__V1__Request request;
typedef Pareto__V1__Response response;
#define CODE(name) PARETO__V1__ERROR__CODE__CODE_##name

enum { NEEDED = PT_TEST_BARS_NEEDED, BAR_COUNT = 3000 };

/* BAR_COUNT synthetic bars. */
const pt_bar *some_bars(void);
/* As many, of which none falls: any forecast that claims no direction is wrong about them. */
const pt_bar *rising_bars(void);
void *allocate(size_t size);

/* Each request gets the next id, from 1. */
request *hello(const char *token);
request *list_models(void);
/* For EURUSD and an empty account. */
request *decide(const char *model, const char *stream, const pt_bar *bars, size_t count);
/* The bar at index t of some_bars, for the model "trader", with just enough history. */
request *decide_at(const char *stream, size_t t);
/* For the model "base", on a stream that is named after the symbol. */
request *bars_from_to(const char *symbol, const pt_bar *bars, size_t first, size_t last);
request *infer(const char *model, const float *features, size_t count);
void add_sequence(request *infer_request, const uint32_t *ids, size_t count);

/* Saves an untrained model in the model folder, and returns its path. */
char *save_model(const char *name, const char *architecture, uint64_t seed);
/* A model of 4 inputs and `outputs` outputs. */
char *save_dense(const char *name, int outputs, uint64_t seed);
/* Starts paretod with the model "trader". */
pt_test_daemon start_trader(const char *settings, const char *flags);
/* Connects to it. */
int connect_trader(const char *settings, const char *flags);
/* Stops it, and expects the status 0, which under a sanitizer also means no leak. */
void expect_clean_stop(pt_test_daemon *daemon);

/* The frames of requests, end to end. */
uint8_t *pack_all(request *const *requests, size_t count, size_t *size);
void send_bytes(int fd, const void *bytes, size_t size);
/* Sends requests in one write, and returns their responses in the same order. */
response **call_together(int fd, request *const *requests, size_t count);
/* Opens such a stream at bar `first`, and decides on each bar up to `last`, all in one write. */
void stream_bars(int fd, const char *symbol, const pt_bar *bars, size_t first, size_t last);
const Pareto__V1__Decision *decision_of(const response *r);
const Pareto__V1__Outputs *outputs_of(const response *r);
void expect_error(const response *r, Pareto__V1__Error__Code code, const char *part);
/* Whether two responses have the same bytes, apart from their ids. */
bool same_answer(const response *a, const response *b);

/* The value of one series, such as `pareto_errors_total{code="invalid"}`. */
double metric(const pt_test_daemon *daemon, const char *series);
int http_status(const pt_test_daemon *daemon, const char *path);

/* Waits for a condition that another process brings about. */
#define eventually(condition)                                                                      \
    for (int polls = 0; !(condition); polls++) {                                                   \
        ck_assert_msg(polls < 12000, "never: %s", #condition);                                     \
        usleep(5000);                                                                              \
    }
