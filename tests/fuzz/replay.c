/* tenon-fuzz --TARGET FILE...: runs a target on files, without libFuzzer, and prints what became of each. */
#include <stdio.h>
#include <string.h>

#include "fuzz/harness.h"
#include "sdk/os/mapping.h"

int main(int count, char **words)
{
    require(count > 1 && strncmp(words[1], "--", 2) == 0, "the first argument is --TARGET");
    const struct target *target = start_target(words[1] + 2);
    for (int i = 2; i < count; i++) {
        tenon_mapping file;
        tenon_fault fault;
        pad_files(0);
        require(tenon_map_file(words[i], &file, &fault) == TENON_OK, "an input can be read");
        const bool is_accepted = target->run((struct input){file.data ? (const char *)file.data : "", file.bytes});
        printf("%s %s\n", is_accepted ? "accepted" : "refused", words[i]);
        fflush(stdout);
        tenon_unmap_file(&file);
    }
    return 0;
}
