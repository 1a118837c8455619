/* Opening a model with its draft and its projector. */
#ifndef TENON_TOOLS_CLI_COMPANIONS_H
#define TENON_TOOLS_CLI_COMPANIONS_H

#include "cli/job.h"

/* job_open_model(), with what the options ask for and what the model's repository offers. With `may_show_images`, a
 * projector is loaded if there is one, even though no image is given yet. */
bool open_with_companions(struct job *job, bool may_show_images);

#endif
