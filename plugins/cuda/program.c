#include "program.h"

#include <string.h>

#include "grids.h"
#include "sdk/os/memory.h"

/* A kernel may start while the one before it finishes. Graphs keep that from this driver on. */
#define FIRST_TO_OVERLAP 90
#define FIRST_DRIVER_TO_OVERLAP 12030

#define DEFAULT_SHARED_BYTES (48 * 1024)

struct tenon_program {
    tenon_gpu_replay replay;
    tenon_device *device;
    CUgraphExec *graphs; /* by class */
    void *stray;         /* pinned, so that kernels write to it directly */
};

tenon_status program_plan(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                          tenon_fault *fault)
{
    const tenon_gpu_traits traits = traits_of(device);
    return tenon_gpu_plan_segment(segment, &traits, scratch_bytes, fault);
}

static tenon_status blame_node(const tenon_gpu_launch *launch, tenon_status status, tenon_fault *fault)
{
    if (status != TENON_OK)
        tenon_fault_locate(fault, "%s in %s", launch->node->op,
                           launch->node->scope ? launch->node->scope : "the graph");
    return status;
}

static CUresult find_kernel(const tenon_device *device, const struct grid *grid, CUfunction *kernel)
{
    return device->driver.find_kernel(kernel, device->module, grid->kernel);
}

/* Loads the kernel, which the driver may otherwise put off until the middle of a capture. */
static tenon_status prepare_launch(void *user, const tenon_gpu_launch *launch, tenon_fault *fault)
{
    const tenon_device *device = user;
    const struct driver *driver = &device->driver;
    const struct grid grid = grid_of(device, launch);
    CUfunction kernel = NULL;
    CUresult result = find_kernel(device, &grid, &kernel);
    if (result == CUDA_SUCCESS && grid.shared_bytes > DEFAULT_SHARED_BYTES)
        result = driver->set_kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              device->most_shared_bytes);
    return blame_node(launch, driver_check(driver, result, "loading its kernel", fault), fault);
}

static tenon_status record_launch(void *user, const tenon_gpu_launch *launch, tenon_fault *fault)
{
    const tenon_device *device = user;
    const struct driver *driver = &device->driver;
    const struct grid grid = grid_of(device, launch);
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {.gridDimX = (unsigned)grid.blocks[0],
                                   .gridDimY = (unsigned)grid.blocks[1],
                                   .gridDimZ = (unsigned)grid.blocks[2],
                                   .blockDimX = grid.threads[0],
                                   .blockDimY = grid.threads[1],
                                   .blockDimZ = 1,
                                   .sharedMemBytes = grid.shared_bytes,
                                   .hStream = device->queue.stream,
                                   .attrs = &overlap,
                                   .numAttrs = device->code_path >= FIRST_TO_OVERLAP &&
                                               driver->version >= FIRST_DRIVER_TO_OVERLAP};
    void *arguments = (void *)&launch->arguments;
    CUfunction kernel = NULL;
    CUresult result = find_kernel(device, &grid, &kernel);
    if (result == CUDA_SUCCESS)
        result = driver->launch(&config, kernel, &arguments, NULL);
    return blame_node(launch, driver_check(driver, result, "launching its kernel", fault), fault);
}

static tenon_status capture_class(tenon_program *program, uint32_t index, tenon_fault *fault)
{
    tenon_device *device = program->device;
    const struct driver *driver = &device->driver;
    const char *doing = "making a graph";
    const gpu_address stray = (uintptr_t)program->stray;
    TENON_TRY(tenon_gpu_each_launch(&program->replay.plan, index, stray, prepare_launch, device, fault));
    TENON_TRY(driver_check(driver, driver->begin_capture(device->queue.stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
                           doing, fault));
    const tenon_status status =
        tenon_gpu_each_launch(&program->replay.plan, index, stray, record_launch, device, fault);
    CUgraph graph = NULL;
    CUresult result = driver->end_capture(device->queue.stream, &graph);
    if (status == TENON_OK && result == CUDA_SUCCESS)
        result = driver->instantiate_graph(&program->graphs[index], graph, 0);
    if (graph)
        driver->destroy_graph(graph);
    return status == TENON_OK ? driver_check(driver, result, doing, fault) : status;
}

static tenon_status capture(tenon_program *program, tenon_fault *fault)
{
    const struct driver *driver = &program->device->driver;
    TENON_TRY(driver_check(driver,
                           driver->allocate_pinned(&program->stray, TENON_GPU_STRAY_BYTES, CU_MEMHOSTALLOC_DEVICEMAP),
                           "pinning memory", fault));
    program->replay.stray = memset(program->stray, 0, TENON_GPU_STRAY_BYTES);
    for (uint32_t index = 0; index < program->replay.plan.class_count; index++)
        TENON_TRY(capture_class(program, index, fault));
    return TENON_OK;
}

static tenon_status prepare(tenon_program *program, const tenon_segment *segment, tenon_fault *fault)
{
    tenon_gpu_program *plan = &program->replay.plan;
    const tenon_gpu_traits traits = traits_of(program->device);
    TENON_TRY(tenon_gpu_replay_init(&program->replay, &program->device->replays, segment, &traits, fault));
    program->graphs = tenon_arena_allocate(&plan->arena, plan->class_count, sizeof *program->graphs);
    if (!program->graphs)
        return tenon_fail_memory(fault, "compiling the graph");
    TENON_TRY(device_enter(program->device, fault));
    return device_leave(program->device, capture(program, fault), fault);
}

tenon_status program_compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                             tenon_fault *fault)
{
    tenon_program *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "compiling the graph");
    made->device = device;
    const tenon_status status = prepare(made, segment, fault);
    if (status == TENON_OK)
        *program = made;
    else
        program_free(device, made);
    return status;
}

static void free_graphs(tenon_device *device, void *thing)
{
    const tenon_program *program = thing;
    for (uint32_t index = 0; index < program->replay.plan.class_count && program->graphs[index]; index++)
        device->driver.destroy_replay(program->graphs[index]);
    device->driver.release_pinned(program->stray);
}

void program_free(tenon_device *device, tenon_program *program)
{
    if (program->stray)
        device_clean_up(device, free_graphs, program);
    tenon_gpu_replay_free(&program->replay, &device->replays, &device->queue.doing);
    tenon_free(program);
}

tenon_status program_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    const tenon_gpu_program *plan = &program->replay.plan;
    const tenon_segment *segment = plan->flow.segment;
    struct queue *queue = &device->queue;
    uint64_t bytes = 0;
    TENON_TRY(tenon_gpu_replay_take_step(&program->replay, step, &bytes, fault));
    TENON_TRY(device_enter(device, fault));
    queue->doing = program->replay.running;
    tenon_status status =
        tenon_staging_write(&queue->staging, segment->scratch, plan->step_offset, program->replay.words, bytes, fault);
    if (status == TENON_OK) {
        const CUresult result = device->driver.replay(program->graphs[tenon_gpu_class_of(plan, step)], queue->stream);
        status = driver_check(&device->driver, result, queue->doing, fault);
    }
    return device_leave(device, status, fault);
}
