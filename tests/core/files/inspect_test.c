#include <math.h>
#include <stdlib.h>

#include <criterion/criterion.h>

#include "files/inspect.h"
#include "loader/sources.h"
#include "sdk/shape.h"
#include "support/allocations.h"
#include "support/gguf_writer.h"
#include "support/messages.h"

static tenon_source *open_odd_file(void)
{
    struct gguf_writer writer = {0};
    gguf_add_string(&writer, "general.architecture", "quokka");
    gguf_add_string(&writer, "caf\xE9", "na\xEFve");
    gguf_add_array(&writer, "reals", GGUF_F32, (float[]){NAN, -INFINITY, 0.5F}, 3);
    gguf_add_array(&writer, "one", GGUF_BOOL, "\1", 1);
    gguf_add_array(&writer, "none", GGUF_STRING, NULL, 0);
    gguf_add_array(&writer, "long", GGUF_U8, (uint8_t[65]){7}, 65);
    gguf_add_tensor(&writer, "odd\xFF", 34, TENON_SHAPE(256), NULL, 54);
    gguf_add_tensor(&writer, "matrix", TENON_TYPE_Q8_0, TENON_SHAPE(3, 32), NULL, 102);
    return open_source(gguf_save(&writer, "odd.gguf"));
}

Test(inspect, describes_what_json_cannot_hold)
{
    tenon_source *source = open_odd_file();
    json_t *report = inspect_source(source);
    char *text = json_dumps(report, JSON_COMPACT);
    assert_mentions(
        text, "{\"format\":\"gguf\",\"kind\":\"model\",\"architecture\":\"quokka\",\"files\":[\"*odd.gguf\"],"
              "\"parameters\":352,\"bytes\":166,\"context\":null,\"template\":null,\"capabilities\":[\"completion\"],"
              "\"metadata\":{\"general.architecture\":\"quokka\",\"caf\uFFFD\":\"na\uFFFDve\","
              "\"reals\":[\"nan\",\"-inf\",0.5],\"one\":[true],\"none\":[],"
              "\"long\":{\"count\":65,\"first\":[7,0,0,0,0,0,0,0]}},"
              "\"tensors\":[{\"name\":\"odd\uFFFD\",\"type\":\"TQ1_0 (id 34)\",\"shape\":[256],\"bytes\":64},"
              "{\"name\":\"matrix\",\"type\":\"Q8_0\",\"shape\":[3,32],\"bytes\":102}]}");
    cr_assert_eq(source->api->status(source), TENON_OK);
    free(text);
    json_decref(report);
    source_close(source);
}

Test(inspect, gives_all_of_a_report_or_none)
{
    tenon_source *source = open_odd_file();
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        fail_allocation(successes);
        json_t *report = inspect_source(source);
        failed = allocation_failed();
        cr_assert_eq(report == NULL, failed);
        json_decref(report);
    }
    source_close(source);
}
