#include "daemon/calls/session.h"

#include "daemon/calls/decide.h"
#include "daemon/calls/infer.h"

void pt_session_init(pt_session *session, pt_service *service, const pt_terms *terms) {
    *session =
        (pt_session){.service = service,
                     .streams = {.memory = &service->stream_memory, .parking = &service->parking},
                     .admitted = !terms->token.required};
}

void pt_session_free(pt_session *session) { pt_streams_free(&session->streams); }

static void turn_away(pt_session *session, pt_call *call, const char *why) {
    pt_call_refuse(call, PT_CODE(UNAUTHENTICATED), why);
    session->ended = true;
}

/* A following points into the scoreboard that it has fed, so no stream may change sides. */
static void begin_trial(pt_session *session) {
    pt_streams_free(&session->streams);
    session->streams.parking = &session->service->trial_parking;
    session->trial = true;
}

static void hello(pt_session *session, const pt_token *token, const Pareto__V1__Hello *said,
                  pt_call *call) {
    if (!pt_token_admits(token, said->token)) {
        turn_away(session, call, *said->token ? "token: it is wrong" : "token: one is required");
        return;
    }
    session->admitted = true;
    if (said->trial && !session->trial) begin_trial(session);
    Pareto__V1__Welcome welcome = PARETO__V1__WELCOME__INIT;
    welcome.version = PT_VERSION;
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.result_case = PARETO__V1__RESPONSE__RESULT_WELCOME;
    response.welcome = &welcome;
    pt_call_reply(call, &response);
}

static void describe(Pareto__V1__Model *m, pt_drift_text *drift, pt_listing *entry,
                     pt_service *service) {
    pareto__v1__model__init(m);
    m->name = entry->name;
    m->load_error = entry->fault.message;
    if (!entry->served) return;
    const pt_model *model = entry->served->model;
    const pt_device_info *device = pt_service_device_of(service, entry->served);
    m->version = (char *)pt_model_version(model);
    m->format = (uint32_t)pt_model_format(model);
    m->backend = (char *)device->backend;
    m->device = (char *)device->name;
    m->input_size = (uint32_t)pt_model_input_size(model);
    m->output_size = (uint32_t)pt_model_output_size(model);
    m->max_tokens = pt_model_max_tokens(model);
    m->vocabulary = pt_model_vocabulary(model);
    const pt_market *market = entry->served->market;
    if (!market) return;
    m->symbol = (char *)market->symbol;
    m->timeframe_seconds = market->timeframe_seconds;
    m->bars_needed = market->bars_needed;
    m->bars_wanted = market->bars_wanted;
    m->n_horizons = pt_model_features(model)->horizon_count;
    m->horizons = (uint32_t *)pt_model_features(model)->horizons;
    m->n_inputs = pt_model_features(model)->inputs.count;
    m->inputs = (char **)pt_model_features(model)->inputs.names;
    m->n_input_timeframes = m->n_inputs;
    m->input_timeframes = (uint32_t *)pt_model_features(model)->inputs.timeframes;
    m->max_orders = entry->served->forecaster.trades ? market->max_orders : 0;
    m->discount = (float)market->discount;
    m->shift_hours = pt_model_shift_hours(model);
    pt_live_describe_drift(service->live, entry->served, drift);
    m->drift = drift->text;
}

static pt_code list_models(pt_service *service, pt_call *call, pt_error *err) {
    Pareto__V1__ModelList list = PARETO__V1__MODEL_LIST__INIT;
    pt_listing *entries = pt_registry_list(service->registry, &list.n_models);
    Pareto__V1__Model *models = calloc(list.n_models + 1, sizeof *models);
    list.models = calloc(list.n_models + 1, sizeof(Pareto__V1__Model *));
    pt_drift_text *drifts = malloc((list.n_models + 1) * sizeof *drifts);
    bool room = entries && models && list.models && drifts;
    for (size_t i = 0; room && i < list.n_models; i++)
        describe(list.models[i] = &models[i], &drifts[i], &entries[i], service);
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.result_case = PARETO__V1__RESPONSE__RESULT_MODEL_LIST;
    response.model_list = &list;
    if (room) pt_call_reply(call, &response);
    free(drifts);
    free(list.models);
    free(models);
    pt_registry_free_list(entries, list.n_models);
    return room ? PT_OK : pt_fail_memory(err);
}

/* Gives the call its model, or else its reply. */
static bool acquire(pt_session *session, const char *name, pt_call *call) {
    pt_error err;
    call->work.model = pt_registry_acquire(session->service->registry, name, &err);
    if (!call->work.model)
        pt_call_refuse(call, err.code == PT_ERR_IO ? PT_CODE(UNAVAILABLE) : PT_CODE(UNKNOWN_MODEL),
                       err.message);
    return call->work.model != NULL;
}

static pt_code route(pt_session *session, const pt_terms *terms, pt_arena *arena,
                     const Pareto__V1__Request *request, pt_call *call, pt_error *err) {
    for (size_t i = 0; i < request->n_forget; i++)
        pt_streams_forget(&session->streams, request->forget[i]);
    switch (request->call_case) {
    case PARETO__V1__REQUEST__CALL_HELLO:
        call->kind = PT_CALL_HELLO;
        hello(session, &terms->token, request->hello, call);
        return PT_OK;
    case PARETO__V1__REQUEST__CALL_DECIDE:
        call->kind = PT_CALL_DECIDE;
        call->trial = session->trial;
        if (!acquire(session, request->decide->model, call)) return PT_OK;
        return pt_decide_prepare(call, request->decide, &session->streams, &terms->limits, arena,
                                 err);
    case PARETO__V1__REQUEST__CALL_INFER:
        call->kind = PT_CALL_INFER;
        if (!acquire(session, request->infer->model, call)) return PT_OK;
        return pt_infer_prepare(call, request->infer, &terms->limits, err);
    case PARETO__V1__REQUEST__CALL_LIST_MODELS:
        call->kind = PT_CALL_LIST_MODELS;
        return list_models(session->service, call, err);
    default: return pt_fail(err, PT_ERR_INVALID, "call: the request holds none that is known");
    }
}

void pt_session_prepare(pt_session *session, const pt_terms *terms, pt_arena *arena,
                        const uint8_t *body, size_t size, pt_call *call) {
    pt_error err;
    arena->budget = terms->limits.unpacked;
    const Pareto__V1__Request *request =
        pt_frame_unpack(&pareto__v1__request__descriptor, body, size, arena, &err);
    call->id = request ? request->id : pt_session_peek_id(body, size);
    if (request && request->timeout_us)
        call->deadline_ns = call->arrived_ns + (uint64_t)request->timeout_us * 1000;

    if (!session->admitted && (!request || request->call_case != PARETO__V1__REQUEST__CALL_HELLO)) {
        turn_away(session, call, "send Hello with the token first");
    } else if (!request) {
        pt_call_fail(call, &err);
        /* Without an id, the client could wait for ever for its answer. */
        session->ended = err.code == PT_ERR_INVALID || !call->id;
    } else if (route(session, terms, arena, request, call, &err) != PT_OK) {
        pt_call_fail(call, &err);
    }
    pt_arena_reset(arena);
}

uint64_t pt_session_peek_id(const uint8_t *body, size_t size) {
    enum { ID_TAG = 1 << 3, LONGEST_VARINT = 10 };
    uint64_t id = 0;
    for (size_t i = 1; i < size && i <= LONGEST_VARINT && body[0] == ID_TAG; i++) {
        id |= (uint64_t)(body[i] & 0x7f) << (7 * (i - 1));
        if (body[i] < 0x80) return id;
    }
    return 0;
}
