/* What is known about a segment while it is being compiled. */
#ifndef TENON_CPU_PROGRAM_COMPILER_H
#define TENON_CPU_PROGRAM_COMPILER_H

#include "program/program.h"
#include "sdk/backend/flow.h"

struct node_facts {
    const tenon_node *node;
    const struct operation *operation;
    bool absorbed; /* it is part of the task of a node that it feeds, or is fed by */

    /* The products that this node absorbed: a gate and an up, or one term of a sum. */
    const struct node_facts *products[2];
    const struct node_facts *silu; /* that this convolution absorbed */
};

struct value_facts {
    const tenon_port *port;    /* NULL if it lies in the scratch */
    struct task *open_product; /* a task on this value that further products can join */
    uint32_t last_task;        /* that touches it */
    uint64_t offset;           /* in the scratch */
};

struct compiler {
    const tenon_device *device;
    const tenon_segment *segment;
    tenon_program *program;
    tenon_fault *fault;
    tenon_arena arena; /* for what the program doesn't keep */
    tenon_flow flow;
    struct node_facts *nodes;
    struct value_facts *values; /* the graph's, then those that the backend adds */
    uint32_t value_count;
};

/* The node that makes the operand, if it has that role and no one else will ever see its result. */
struct node_facts *private_maker(const struct compiler *compiler, const tenon_operand *operand, enum role role);

/* The passes, in order. */
tenon_status fuse_nodes(struct compiler *compiler);
tenon_status make_tasks(struct compiler *compiler);
tenon_status schedule_tasks(struct compiler *compiler);

#endif
