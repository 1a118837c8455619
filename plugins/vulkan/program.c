#include "program.h"

#include <inttypes.h>
#include <string.h>

#include "dispatches.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"

#define MOST_WORKGROUPS 65535

/* A multiple of every device's alignment for uniform buffers. */
#define ARGUMENT_BYTES 512
_Static_assert(sizeof(union tenon_gpu_arguments) <= ARGUMENT_BYTES, "arguments must fit their place");

/* In multiply-adds: about a tenth of a second on an integrated GPU. Watchdogs allow two seconds or more. */
#define MOST_SUBMISSION_WORK UINT64_C(30000000000)

struct tenon_program {
    tenon_gpu_replay replay;
    tenon_device *device;
    struct block stray;
    struct block arguments; /* of every launch of every class */
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet descriptors;
    VkCommandPool command_pool;
    tenon_bytes commands;     /* of VkCommandBuffer */
    uint32_t *first_commands; /* by class, and one more */
};

tenon_status program_plan(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                          tenon_fault *fault)
{
    const tenon_gpu_traits traits = traits_of(device);
    TENON_TRY(tenon_gpu_plan_segment(segment, &traits, scratch_bytes, fault));
    const uint64_t bytes = tenon_sum(segment->scratch_offset, *scratch_bytes);
    if (bytes > device->hardware.most_allocation)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller batch (-b)",
                          "a step needs %" PRIu64 " bytes of scratch, and the largest allocation has %" PRIu64, bytes,
                          device->hardware.most_allocation);
    return TENON_OK;
}

struct recorder {
    tenon_program *program;
    uint32_t launch_count;
    VkCommandBuffer commands; /* NULL between submissions */
    uint64_t work;
};

static tenon_status count_launch(void *user, const tenon_gpu_launch *launch, tenon_fault *fault)
{
    (void)launch;
    (void)fault;
    ((struct recorder *)user)->launch_count++;
    return TENON_OK;
}

static tenon_status begin_submission(struct recorder *recorder, tenon_fault *fault)
{
    tenon_program *program = recorder->program;
    const tenon_device *device = program->device;
    const VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = program->command_pool,
                                             .commandBufferCount = 1};
    const VkCommandBufferBeginInfo often = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    TENON_TRY(
        api_check(device->api.vkAllocateCommandBuffers(device->handle, &one, &recorder->commands), "recording", fault));
    if (!tenon_bytes_append(&program->commands, &recorder->commands, sizeof(VkCommandBuffer)))
        return tenon_fail_memory(fault, "compiling the graph");
    recorder->work = 0;
    return api_check(device->api.vkBeginCommandBuffer(recorder->commands, &often), "recording", fault);
}

static tenon_status end_submission(struct recorder *recorder, tenon_fault *fault)
{
    const tenon_device *device = recorder->program->device;
    VkCommandBuffer commands = recorder->commands;
    if (!commands)
        return TENON_OK;
    recorder->commands = NULL;
    record_full_barrier(device, commands);
    return api_check(device->api.vkEndCommandBuffer(commands), "recording", fault);
}

static void record_barrier(const struct api *api, VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    api->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0,
                              1, &barrier, 0, NULL, 0, NULL);
}

static tenon_status record_launch(void *user, const tenon_gpu_launch *launch, tenon_fault *fault)
{
    struct recorder *recorder = user;
    tenon_program *program = recorder->program;
    tenon_device *device = program->device;
    const struct api *api = &device->api;
    const struct dispatch dispatch = dispatch_of(device, launch);
    const uint64_t workgroups = tenon_product(dispatch.down, dispatch.across);
    if (workgroups > INT32_MAX)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller batch (-b)", "%s needs too many workgroups",
                          launch->node->op);
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (pipelines_get(device, &dispatch.variant, &pipeline, fault) != TENON_OK) {
        tenon_fault_locate(fault, "%s", launch->node->op);
        return fault->code;
    }

    const uint64_t work = work_of(launch, program->replay.plan.flow.segment->max_length);
    if (recorder->work + work > MOST_SUBMISSION_WORK)
        TENON_TRY(end_submission(recorder, fault));
    if (!recorder->commands)
        TENON_TRY(begin_submission(recorder, fault));
    else if (launch->waits)
        record_barrier(api, recorder->commands);
    recorder->work += work;

    const uint32_t offset = recorder->launch_count++ * ARGUMENT_BYTES;
    memcpy((char *)program->arguments.mapped + offset, &launch->arguments, sizeof launch->arguments);
    const struct grid grid = {(uint32_t)dispatch.down, (uint32_t)dispatch.across, 0};
    const uint64_t lines = tenon_divide_up(workgroups, MOST_WORKGROUPS);
    VkPipelineLayout layout = device->pipelines.layout;
    api->vkCmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    api->vkCmdBindDescriptorSets(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                                 &program->descriptors, 1, &offset);
    api->vkCmdPushConstants(recorder->commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof grid, &grid);
    api->vkCmdDispatch(recorder->commands, (uint32_t)tenon_divide_up(workgroups, lines), (uint32_t)lines, 1);
    return TENON_OK;
}

static tenon_status make_descriptors(tenon_program *program, tenon_fault *fault)
{
    const tenon_device *device = program->device;
    const struct api *api = &device->api;
    const char *doing = "making descriptors";
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
    TENON_TRY(
        api_check(api->vkCreateDescriptorPool(device->handle, &pool, NULL, &program->descriptor_pool), doing, fault));
    const VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = program->descriptor_pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &device->pipelines.arguments};
    TENON_TRY(api_check(api->vkAllocateDescriptorSets(device->handle, &set, &program->descriptors), doing, fault));
    const VkDescriptorBufferInfo buffer = {.buffer = program->arguments.buffer, .range = ARGUMENT_BYTES};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = program->descriptors,
                                        .descriptorCount = 1,
                                        .descriptorType = size.type,
                                        .pBufferInfo = &buffer};
    api->vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return TENON_OK;
}

static tenon_status record_classes(tenon_program *program, tenon_fault *fault)
{
    const tenon_device *device = program->device;
    const tenon_gpu_program *plan = &program->replay.plan;
    struct recorder recorder = {.program = program};
    for (uint32_t index = 0; index < plan->class_count; index++)
        TENON_TRY(tenon_gpu_each_launch(plan, index, 0, count_launch, &recorder, fault));
    TENON_TRY(block_create(device, ((uint64_t)recorder.launch_count + 1) * ARGUMENT_BYTES, ON_BOTH, &program->arguments,
                           fault));
    TENON_TRY(block_create(device, TENON_GPU_STRAY_BYTES, ON_HOST, &program->stray, fault));
    program->replay.stray = memset(program->stray.mapped, 0, TENON_GPU_STRAY_BYTES);
    TENON_TRY(make_descriptors(program, fault));
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = device->hardware.queue_family};
    TENON_TRY(api_check(device->api.vkCreateCommandPool(device->handle, &pool, NULL, &program->command_pool),
                        "recording", fault));

    recorder.launch_count = 0;
    for (uint32_t index = 0; index < plan->class_count; index++) {
        TENON_TRY(tenon_gpu_each_launch(plan, index, program->stray.address, record_launch, &recorder, fault));
        TENON_TRY(end_submission(&recorder, fault));
        program->first_commands[index + 1] = (uint32_t)(program->commands.length / sizeof(VkCommandBuffer));
    }
    return TENON_OK;
}

static tenon_status prepare(tenon_program *program, const tenon_segment *segment, tenon_fault *fault)
{
    tenon_gpu_program *plan = &program->replay.plan;
    const tenon_gpu_traits traits = traits_of(program->device);
    TENON_TRY(tenon_gpu_replay_init(&program->replay, &program->device->replays, segment, &traits, fault));
    program->first_commands = tenon_arena_allocate(&plan->arena, plan->class_count + 1, sizeof(uint32_t));
    if (!program->first_commands)
        return tenon_fail_memory(fault, "compiling the graph");
    TENON_TRY(record_classes(program, fault));
    pipelines_save(program->device);
    return TENON_OK;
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

void program_free(tenon_device *device, tenon_program *program)
{
    queue_drain(device);
    device->api.vkDestroyCommandPool(device->handle, program->command_pool, NULL);
    device->api.vkDestroyDescriptorPool(device->handle, program->descriptor_pool, NULL);
    block_free(device, &program->arguments);
    block_free(device, &program->stray);
    tenon_bytes_free(&program->commands);
    tenon_gpu_replay_free(&program->replay, &device->replays, &device->queue.doing);
    tenon_free(program);
}

tenon_status program_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault)
{
    const tenon_gpu_program *plan = &program->replay.plan;
    const tenon_segment *segment = plan->flow.segment;
    uint64_t bytes = 0;
    TENON_TRY(tenon_gpu_replay_take_step(&program->replay, step, &bytes, fault));
    device->queue.doing = program->replay.running;
    TENON_TRY(queue_write(device, segment->scratch, plan->step_offset, program->replay.words, bytes, fault));
    const uint32_t *range = program->first_commands + tenon_gpu_class_of(plan, step);
    return queue_submit(device, (const VkCommandBuffer *)program->commands.data + range[0], range[1] - range[0], fault);
}
