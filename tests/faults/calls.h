/* The C library's calls, counted and made to fail. Only a thread that is watched is affected, with those it starts. */
#ifndef TENON_TESTS_FAULTS_CALLS_H
#define TENON_TESTS_FAULTS_CALLS_H

#include <stdbool.h>

enum call { ALLOCATION, READ, WRITE, THREAD_START };

struct sabotage {
    enum call kind;
    long successes; /* before the first failure */
    bool persists;  /* or else only that one fails */
};

/* What was taken and not given back. */
struct balance {
    long blocks;
    long mapped_pages;
    long descriptors;
    long threads;
};

void watch_begin(void);
struct balance watch_end(void);

void sabotage_begin(struct sabotage sabotage);

/* Returns whether any call was made to fail. */
bool sabotage_end(void);

#endif
