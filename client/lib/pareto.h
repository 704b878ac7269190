/* pareto.h: the C client of paretod. Build with `pkg-config --cflags --libs pareto`.
 *
 * A call returns NULL on failure, with the cause in *err, which must not be NULL. A result belongs
 * to the client. It lasts until the client's next call ends, so it may be that call's argument.
 * One thread at a time may use a client and its streams. A child of fork may go on using them, and
 * gets a connection of its own. No call raises a signal or prints. */
#ifndef PARETO_H
#define PARETO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Those below 100 are the protocol's. */
typedef enum {
    PARETO_OK,
    PARETO_INVALID,          /* An argument is wrong. */
    PARETO_UNKNOWN_MODEL,    /* No model is served under that name. */
    PARETO_MORE_BARS_NEEDED, /* See bars_needed. */
    PARETO_UNAUTHENTICATED,  /* The token is missing or wrong. */
    PARETO_TOO_LARGE,        /* The call passes one of the daemon's limits. */
    PARETO_OVERLOADED,       /* The daemon was too busy for as long as the call could wait. */
    PARETO_TIMED_OUT,        /* No answer came in time. */
    PARETO_UNAVAILABLE,      /* The daemon cannot be reached, or cannot compute. */
    PARETO_TLS_FAILED = 100, /* The server is not trusted, or does not speak TLS. */
    PARETO_BAD_ANSWER,       /* What came back is not an answer to the call. */
    PARETO_NO_MEMORY,
} pareto_code;

typedef struct {
    pareto_code code;
    uint32_t bars_needed; /* With PARETO_MORE_BARS_NEEDED: the whole history. */
    char message[512];
} pareto_error;

/* Connecting */

/* Zero or NULL takes the default. The client keeps no pointer to these. */
typedef struct {
    const char *server;      /* HOST:PORT; 127.0.0.1:7437. */
    uint32_t timeout_ms;     /* For a whole call, with its retries; 10,000. */
    const char *token;       /* Else that of token_file, else of $PARETO_TOKEN, else none. */
    const char *token_file;  /* White space around the token is ignored. */
    bool tls;                /* Also on loopback. Any other address always gets TLS. */
    const char *ca_file;     /* PEM certificates to trust instead of the system's; implies tls. */
    const char *server_name; /* What the certificate must name instead of HOST; implies tls. */
} pareto_options;

typedef struct pareto_client pareto_client;

/* Connects and authenticates, in three quick attempts. options may be NULL. Later calls reconnect
 * by themselves, backing off until their time is up, and a client outlives any failed call. */
pareto_client *pareto_open(const pareto_options *options, pareto_error *err);
/* The same for bars that are made up: the daemon keeps them out of its live scores. */
pareto_client *pareto_open_trial(const pareto_options *options, pareto_error *err);
/* Also closes the client's streams. Accepts NULL. */
void pareto_close(pareto_client *client);

/* Decisions */

/* A closed bar. */
typedef struct {
    int64_t time; /* Its opening on the broker's clock, in seconds as if that clock were UTC. */
    double open, high, low, close, volume;
} pareto_bar;

/* Money is in the account's currency. Lots and profits are those of this symbol. */
typedef struct {
    double balance, equity, free_margin;
    double order_lots; /* The size of one order. */
    double long_lots, short_lots;
    double long_profit, short_profit;
} pareto_account;

/* Never 0, so that a cleared variable is not an order. */
typedef enum { PARETO_BUY = 1, PARETO_SELL, PARETO_CLOSE, PARETO_HOLD } pareto_action;

enum { PARETO_ACTIONS = 4 };

/* The distribution of one action's return, in basis points of one order's value. */
typedef struct {
    pareto_action action;
    bool allowed;
    float expected;
    size_t count;           /* Of levels, and of quantiles; at least 1. */
    const float *levels;    /* Rising, between 0 and 1. */
    const float *quantiles; /* The return at each level; never falling. */
} pareto_outlook;

typedef struct {
    pareto_action action;
    pareto_outlook outlooks[PARETO_ACTIONS]; /* Buy, sell, close, hold. */
    int64_t bar_time;                        /* Of the last bar. Act at most once on each. */
    const char *model_version;
    bool out_of_range; /* The market is unlike the training data, so no order may be opened. */
} pareto_decision;

/* Asks what to do now that the last of these bars, oldest first, has closed. */
const pareto_decision *pareto_decide(pareto_client *client, const char *model, const char *symbol,
                                     const pareto_bar *bars, size_t count,
                                     const pareto_account *account, pareto_error *err);

/* One market followed bar by bar. It remembers the history, sends the daemon only what is new, and
 * sends the history again whenever the daemon lacks it. */
typedef struct pareto_stream pareto_stream;

/* Sends nothing yet. */
pareto_stream *pareto_stream_open(pareto_client *client, const char *model, const char *symbol,
                                  pareto_error *err);
/* As pareto_decide. If the stream remembers the time of bars[0], the bars replace its memory from
 * there on; otherwise they replace all of it. So pass a whole history every time or, after the
 * first call, the previous bar and the new one. Bars that are refused are not remembered. */
const pareto_decision *pareto_stream_decide(pareto_stream *stream, const pareto_bar *bars,
                                            size_t count, const pareto_account *account,
                                            pareto_error *err);
/* The daemon frees its side with the client's next call. Accepts NULL. */
void pareto_stream_close(pareto_stream *stream);

/* What a call may carry beside the bars and the account. Zero or NULL leaves a field out. */
typedef struct {
    const double *inputs; /* input_count values for each bar, in the order of the model's inputs. */
    size_t input_count;
    double cost_bp; /* What an order costs now, instead of what it did in training. */
} pareto_extras;

/* As their namesakes; extras may be NULL. A stream remembers the inputs with their bars. */
const pareto_decision *pareto_decide_with(pareto_client *client, const char *model,
                                          const char *symbol, const pareto_bar *bars, size_t count,
                                          const pareto_account *account,
                                          const pareto_extras *extras, pareto_error *err);
const pareto_decision *pareto_stream_decide_with(pareto_stream *stream, const pareto_bar *bars,
                                                 size_t count, const pareto_account *account,
                                                 const pareto_extras *extras, pareto_error *err);

/* "buy", "sell", "close" or "hold"; "unknown" for any other value. */
const char *pareto_action_name(pareto_action action);
/* The return at a level, linear between the outlook's own. NaN beyond the outermost of them. */
double pareto_quantile(const pareto_outlook *outlook, double level);

/* Forecasts */

/* Where the price may go within some bars, in basis points of the last close and before costs. */
typedef struct {
    uint32_t horizon;    /* In bars. */
    float expected;      /* The mean of close. */
    size_t count;        /* Of levels, and of each kind of quantile; at least 1. */
    const float *levels; /* Rising, between 0 and 1. */
    const float *close;  /* Quantiles of the last bar's close, */
    const float *low;    /* of the lowest low on the way, */
    const float *high;   /* and of the highest high. */
} pareto_forecast;

typedef enum { PARETO_PRICE_CLOSE, PARETO_PRICE_LOW, PARETO_PRICE_HIGH } pareto_price;

/* These two take the very pointer that a call returned, not a copy of the decision. */

/* Its *count forecasts, by rising horizon; none from a model of format 1. */
const pareto_forecast *pareto_forecasts(const pareto_decision *decision, size_t *count);
/* How many bars of history it rests on; 0 from a daemon of release 0.1. */
uint32_t pareto_bars_used(const pareto_decision *decision);

/* As pareto_quantile, for one of a forecast's prices. */
double pareto_forecast_quantile(const pareto_forecast *forecast, pareto_price price, double level);

/* Any model, on inputs that the caller prepared */

typedef struct {
    const float *values; /* Each row's or token's output, end to end. */
    size_t count;
    const char *model_version;
} pareto_outputs;

typedef struct {
    const uint32_t *ids;
    size_t count;
} pareto_sequence;

/* features holds count values: one or more rows, end to end. */
const pareto_outputs *pareto_infer(pareto_client *client, const char *model, const float *features,
                                   size_t count, pareto_error *err);
const pareto_outputs *pareto_infer_tokens(pareto_client *client, const char *model,
                                          const pareto_sequence *sequences, size_t count,
                                          pareto_error *err);

/* Models */

/* A text that does not apply is empty, and such a number is 0. */
typedef struct {
    const char *name;
    const char *version;    /* Empty if no version has loaded yet. */
    const char *load_error; /* Why the file now on disk is not the one being served. */
    const char *backend, *device;
    uint32_t input_size, output_size; /* Values in a row; for a token model, for each token. */
    uint32_t max_tokens, vocabulary;  /* Of a token model. */
    const char *symbol;               /* This and the rest: of a trading model. */
    uint32_t timeframe_seconds;       /* 0 if it takes any. */
    uint32_t bars_needed;
    uint32_t max_orders; /* 0 if it only forecasts. */
    float discount;
} pareto_model;

typedef struct {
    const pareto_model *models;
    size_t count;
} pareto_model_list;

const pareto_model_list *pareto_list_models(pareto_client *client, pareto_error *err);

/* More about a model. Later releases may add fields at the end. */
typedef struct {
    uint32_t format;      /* Of its file. */
    uint32_t bars_wanted; /* More history changes nothing. At least bars_needed. */
    const uint32_t *horizons;
    size_t horizon_count;
    const char *const *inputs; /* The names of the values that each bar must carry. */
    size_t input_count;
    const char *drift;  /* Where its live forecasts have gone wrong, for people; else empty. */
    double shift_hours; /* What was added to the times of its training bars. */
    /* For each input that was another symbol's closes, their timeframe in seconds; else 0. */
    const uint32_t *input_timeframes;
    size_t input_timeframe_count;
} pareto_model_details;

/* Of models[index] in the very list that pareto_list_models returned; NULL past its end. */
const pareto_model_details *pareto_model_details_at(const pareto_model_list *list, size_t index);

/* Many requests at once, for a program that packs the messages of pareto.proto itself
 *
 * These use the client's connection, token and time-out, and retry nothing. A failure ends the
 * connection, as does any other call of the client; pareto_send then makes a new one. */

/* Sends requests, each after its 4-byte length. */
bool pareto_send(pareto_client *client, const void *frames, size_t size, pareto_error *err);
/* Lends the *size bytes of the next response, without its length, until the client is used again.
 */
const void *pareto_receive(pareto_client *client, size_t *size, pareto_error *err);

#ifdef __cplusplus
}
#endif

#endif
