/* Setting up the test backend "remote", which outranks the CPU's in the runtimes that are opened here. */
#ifndef TENON_TESTS_HOST_REMOTES_H
#define TENON_TESTS_HOST_REMOTES_H

#include "host/host.h"
#include "host/plugins/remote.h"

#define PLENTY (UINT64_C(1) << 30)

/* Makes these the devices, and returns the live ones in the same order. After them comes "cpu", with plenty of memory,
 * unless it is the last of them. */
struct remote_device *connect_remotes(const struct remote_device *devices, size_t count);

/* Only "remote:0". */
struct remote_device *connect_remote(const char *declined, uint64_t memory);

/* With one thread on each device. */
tenon_status try_remote_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error);
tenon_model *open_remote_model(const char *path, tenon_model_options options);

/* A model of host/models.h on "remote:0", with an F32 cache. */
tenon_context *open_remote_family(const char *family, tenon_context_options options);

#endif
