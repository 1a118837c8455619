#include "cli/commands/run/pictures.h"

#include <stdlib.h>

#include "cli/commands/run/request.h"
#include "pictures/picture.h"

bool attach_picture(struct job *job, const char *path)
{
    struct picture picture;
    if (!picture_read(path, &picture, &job->failure))
        return false;
    job->images = must_have(realloc(job->images, (job->image_count + 1) * sizeof *job->images));
    const tenon_status status = tenon_image_create(job->model, picture.rgb, picture.width, picture.height, 0,
                                                   &job->images[job->image_count], &job->error);
    picture_free(&picture);
    job->image_count += status == TENON_OK;
    return job_check(job, status);
}

bool attach_given_pictures(struct job *job)
{
    for (size_t i = 0; i < job->options.images.count; i++) {
        if (!attach_picture(job, job->options.images.list[i]))
            return false;
    }
    return true;
}

void keep_pictures(struct job *job, size_t count)
{
    while (job->image_count > count)
        tenon_image_free(job->images[--job->image_count]);
}

void append_question(json_t *messages, struct text question, size_t picture_count)
{
    json_t *message = append_message(messages, "user", question);
    if (picture_count == 0)
        return;
    json_t *parts = must_have(json_array());
    for (size_t i = 0; i < picture_count; i++)
        add_item(parts, pack("{s:s}", "type", "image"));
    add_item(parts, pack("{s:s, s:o}", "type", "text", "text", string_of(question)));
    set_field(message, "content", parts);
}
