/* A backend plugin: devices, their memory, and programs compiled from segments of a graph.
 *
 * Fusion and every layout are the backend's own business. The core owns the plan: it asks what each
 * weight, state and segment costs, allocates exactly that, and only then compiles.
 *
 * Calls on one device, its buffers and its programs come from one thread at a time. */
#ifndef TENON_PLUGIN_BACKEND_H
#define TENON_PLUGIN_BACKEND_H

#include <tenon/plugin/segment.h>

#define TENON_BACKEND_TABLE "tenon.backend/1"

/* The backend defines these. */
typedef struct tenon_device tenon_device;
typedef struct tenon_program tenon_program;

enum {
    TENON_DEVICE_HOST_POOL = 1 << 0, /* its memory comes out of the host's */
    TENON_DEVICE_BY_NAME = 1 << 1    /* never the default: a software GPU, say */
};

/* The core zeroes it and sets `size`. The backend writes no member that lies beyond that. */
typedef struct tenon_device_info {
    uint32_t size;
    uint32_t flags;
    char name[32]; /* "cpu", or a family and a number: "cuda:0" */
    char description[160];
    uint8_t uuid[16]; /* the same from every backend that sees this device; zeros if it has none */
    uint64_t memory_total;
    uint64_t memory_free;
    uint64_t memory_reserve; /* an estimate of what the driver will take from the free memory, beside the buffers */
    char driver[64];         /* its version. A device that has a driver is probed, and again whenever this changes */
    uint32_t rank;           /* how well this backend fits: among backends of one priority the highest is tried first */
    uint32_t reserved;
} tenon_device_info;

typedef struct tenon_device_options {
    uint32_t size;
    uint32_t threads; /* 0: the backend chooses */
} tenon_device_options;

typedef struct tenon_backend {
    uint32_t size;
    uint32_t reserved;

    /* Describes device number `index`, as it is now. Past the last one it returns TENON_ERR_NOT_FOUND; if there
     * is none at all, the fault says why. For a device that the backend sees but cannot use, it still fills in the
     * name and the UUID, and returns TENON_ERR_UNSUPPORTED with the reason. [any thread, concurrently] */
    tenon_status (*describe_device)(const tenon_core *core, uint32_t index, tenon_device_info *info,
                                    tenon_fault *fault);

    /* A device can be open several times, independently. [any thread, concurrently] */
    tenon_status (*open_device)(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                                tenon_device **device, tenon_fault *fault);

    /* Its programs and buffers are gone by now. */
    void (*close_device)(tenon_device *device);

    /* 1 if the device can run the node, else 0: also for an attribute or an input that it doesn't know.
     * The core has checked the shapes. */
    uint32_t (*supports)(tenon_device *device, const tenon_node *node);

    /* Chooses a layout that suits every use, and says how many bytes it takes: 0 to borrow `weight->mapped`. */
    tenon_status (*plan_weight)(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                tenon_fault *fault);

    /* The bytes of one page or slot. Refuses a type that the device cannot keep. */
    tenon_status (*plan_state)(tenon_device *device, const tenon_state *state, uint64_t *unit_bytes,
                               tenon_fault *fault);

    /* The scratch that the segment needs at its maxima. */
    tenon_status (*plan_segment)(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                                 tenon_fault *fault);

    /* The contents are undefined at first. `bytes` is not 0. */
    tenon_status (*allocate)(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault);
    void (*release)(tenon_device *device, tenon_buffer *buffer);

    /* Takes the next rows of a weight, in the file's type and maybe unaligned, and is done with `rows` on
     * return. A chunk stays within one matrix (the last two dimensions), and starts a multiple of 256 rows
     * into it. */
    tenon_status (*load_weight)(tenon_device *device, const tenon_weight *weight, uint64_t first_row,
                                uint64_t row_count, const void *rows, tenon_fault *fault);

    /* The segment, and all that it points to, outlives the program. */
    tenon_status (*compile)(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                            tenon_fault *fault);
    void (*free_program)(tenon_device *device, tenon_program *program);

    /* These four join the device's queue, and happen in order. Host memory that they were given, the step
     * included, stays untouched until wait(). A run looks up no name and allocates nothing. */
    tenon_status (*write)(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from, uint64_t bytes,
                          tenon_fault *fault);
    tenon_status (*read)(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                         tenon_fault *fault);
    tenon_status (*copy)(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                         uint64_t from_offset, uint64_t bytes, tenon_fault *fault);
    tenon_status (*run)(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault);

    /* Marks the present end of the queue. With `wait`, NULL for a device that finishes each call before it returns. */
    uint64_t (*fence)(tenon_device *device);

    /* Returns once the queue has reached `fence`, with the first failure on the way. */
    tenon_status (*wait)(tenon_device *device, uint64_t fence, tenon_fault *fault);

    /* Translate one unit of a planned state between the backend's layout and the plain one, in which sequences are
     * saved. Both are NULL if units are plain already.
     *
     * A plain page has, for each of its tokens, every head's key and then every head's value. Each is a row in the
     * state's type, padded with zeros to whole blocks. A plain slot is F32, in the order of the state's shape.
     *
     * They work on host memory alone, which may be unaligned and doesn't overlap. They move bits without judging
     * them, so stale ones do no harm, and exporting what was imported gives the same bytes. */
    void (*export_unit)(tenon_device *device, const tenon_state *state, const void *unit, void *plain);
    void (*import_unit)(tenon_device *device, const tenon_state *state, const void *plain, void *unit);
} tenon_backend;

#endif
