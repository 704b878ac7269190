#include "tests/daemon/fake_device.h"

#include <sys/mman.h>

#include "daemon/server.h"
#include "kernels/backend.h"

typedef struct {
    pt_net base;
    pt_net *real;
    size_t output_size;
} fake_net;

static fake_controls *controls;
static pt_device *cpu;
static const char *models, *gpu_work;
static float *pinned;
static const size_t PINNED_BYTES = 1 << 30;

static float *floats_new(pt_device *device, size_t count, pt_error *err) {
    (void)device, (void)err;
    static atomic_size_t used;
    return pinned + atomic_fetch_add(&used, count);
}

static void floats_free(float *floats) { (void)floats; }
static bool is_pinned(const float *p) { return (uintptr_t)p - (uintptr_t)pinned < PINNED_BYTES; }

static pt_net *net_new(pt_device *device, const pt_program *program, const float *params,
                       unsigned slots, pt_error *err) {
    (void)device;
    bool stalls =
        controls->stall_cost && pt_program_cost(program, 1) >= (double)controls->stall_cost;
    while (controls->stall_loads || (stalls && controls->stall_cost)) usleep(2000);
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
    net->output_size = pt_op_size(&program->ops[program->count - 1]);
    if (!stalls) net->real = pt_net_new(cpu, program, params, slots, err);
    return &net->base;
}

static pt_code net_run(pt_net *net, unsigned slot, const pt_batch *batch, float *out,
                       pt_error *err) {
    controls->rows += batch->rows;
    controls->unpinned += !is_pinned(batch->inputs[0]) || !is_pinned(out);
    controls->on_main_thread += gettid() == getpid();
    if (batch->rows > controls->largest_batch) controls->largest_batch = batch->rows;
    size_t number = ++controls->batches;
    for (size_t rows; (rows = controls->stall_rows) && batch->rows >= rows;) usleep(2000);
    if ((controls->fail_from && number >= controls->fail_from) ||
        (controls->fail_rows && batch->rows >= controls->fail_rows))
        return pt_fail(err, PT_ERR_DEVICE, "it fell off the bus");
    pt_code rc = pt_net_run(((fake_net *)net)->real, slot, batch, out, err);
    for (size_t row = 0; controls->wrong && row < batch->rows; row++)
        out[row * ((fake_net *)net)->output_size] += 1000;
    return rc;
}

static void net_free(pt_net *net) {
    pt_net_free(((fake_net *)net)->real);
    free(net);
}

static void close_device(pt_device *device) { (void)device, pt_device_close(cpu); }

static const pt_backend backend = {.close = close_device,
                                   .floats_new = floats_new,
                                   .floats_free = floats_free,
                                   .net_new = net_new,
                                   .net_run = net_run,
                                   .net_free = net_free};
static pt_device device = {.backend = &backend,
                           .info = {.backend = "fake", .name = "Fake", .reason = "a test"}};

static int serve(void *config) {
    const pt_override overrides[] = {{"listen", "server.listen", "127.0.0.1:0"},
                                     {"models", "models.folder", models},
                                     {"gpu-work", "engine.gpu_work", gpu_work}};
    pt_error err;
    bool stuck;
    cpu = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    if (cpu && !pt_server_run(&(pt_config_source){config, overrides, 3}, &device, &stuck, &err))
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
    pinned = mmap(NULL, PINNED_BYTES, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(pinned, MAP_FAILED);
    gpu_work = strstr(settings, "gpu_work") ? NULL : "0";
    device.info.host = host;
    models = pt_test_models();
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    pt_test_daemon daemon = pt_test_daemon_fork(serve, pt_test_write("fake.yaml", settings));
    return (fake_daemon){daemon, controls, pt_test_connect(daemon.address)};
}
