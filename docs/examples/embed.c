/* How alike two texts are. */
#include <string.h>

#include "hosting.h"

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: embed MODEL TEXT TEXT\n", stderr);
        return 2;
    }
    const tenon_context_options options = {.size = sizeof options, .output = "hidden", .length = 512, .sequences = 2};
    const tenon_embed_input inputs[] = {{.size = sizeof *inputs, .text = argv[2], .text_len = strlen(argv[2])},
                                        {.size = sizeof *inputs, .text = argv[3], .text_len = strlen(argv[3])}};
    tenon_error *error = NULL;
    tenon_embeddings *embeddings = NULL;
    tenon_context *context = open_context(argv[1], &options, &error);
    if (context && tenon_embed(context, inputs, 2, sizeof *inputs, NULL, &embeddings, &error) == TENON_OK) {
        const tenon_embedding *first = tenon_embeddings_get(embeddings, 0);
        const tenon_embedding *second = tenon_embeddings_get(embeddings, 1);
        double cosine = 0;
        for (uint32_t i = 0; i < first->dimensions; i++)
            cosine += first->values[i] * second->values[i];
        printf("%.4f\n", cosine);
    }
    tenon_embeddings_free(embeddings);
    tenon_context_free(context);
    return report(error);
}
