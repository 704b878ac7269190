#include "tests/daemon/fake_device.h"

#include <sys/mman.h>

#include "daemon/server.h"
#include "kernels/backend.h"

typedef struct {
    pt_net base;
    pt_net *real;
} fake_net;

static fake_controls *controls;
static pt_device *cpu;
static const char *models;

static pt_net *net_new(pt_device *device, const pt_program *program, const float *params,
                       unsigned slots, pt_error *err) {
    (void)device;
    bool stalls =
        controls->stall_cost && pt_program_cost(program, 1) >= (double)controls->stall_cost;
    while (stalls && controls->stall_cost) usleep(2000);
    if (controls->lack_memory) {
        pt_fail_memory(err);
        return NULL;
    }
    if (controls->fail_loads) {
        pt_fail(err, PT_ERR_DEVICE, "the compiler is gone");
        return NULL;
    }
    fake_net *net = calloc(1, sizeof *net);
    if (!net) abort();
    if (!stalls) net->real = pt_net_new(cpu, program, params, slots, err);
    return &net->base;
}

static pt_code net_run(pt_net *net, unsigned slot, const pt_batch *batch, float *out,
                       pt_error *err) {
    controls->rows += batch->rows;
    controls->on_main_thread += gettid() == getpid();
    if (batch->rows > controls->largest_batch) controls->largest_batch = batch->rows;
    size_t number = ++controls->batches;
    for (size_t rows; (rows = controls->stall_rows) && batch->rows >= rows;) usleep(2000);
    if (controls->fail_from && number >= controls->fail_from)
        return pt_fail(err, PT_ERR_DEVICE, "it fell off the bus");
    return pt_net_run(((fake_net *)net)->real, slot, batch, out, err);
}

static void net_free(pt_net *net) {
    pt_net_free(((fake_net *)net)->real);
    free(net);
}

static void close_device(pt_device *device) { (void)device, pt_device_close(cpu); }

static const pt_backend backend = {
    .close = close_device, .net_new = net_new, .net_run = net_run, .net_free = net_free};
static pt_device device = {&backend, {.backend = "fake", .name = "Fake", .reason = "a test"}};

static int serve(void *config) {
    const pt_override overrides[] = {{"listen", "server.listen", "127.0.0.1:0"},
                                     {"models", "models.folder", models}};
    pt_error err;
    bool stuck;
    cpu = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    if (cpu && !pt_server_run(&(pt_config_source){config, overrides, 2}, &device, &stuck, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}

fake_controls *fake_device_controls(void) {
    if (!controls)
        controls =
            mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(controls, MAP_FAILED);
    return controls;
}

fake_daemon start_fake(const char *settings, bool host) {
    fake_device_controls();
    device.info.host = host;
    models = pt_test_models();
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    pt_test_daemon daemon = pt_test_daemon_fork(serve, pt_test_write("fake.yaml", settings));
    return (fake_daemon){daemon, controls, pt_test_connect(daemon.address)};
}
