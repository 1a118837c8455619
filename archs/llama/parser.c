/* Reasoning and calls: Llama 3's own, unless the file is a fine-tune with other markup. */
#include "parser.h"

#include "sdk/arch/markup/tags.h"

static const void *open_tags(tenon_source *source)
{
    return tenon_choose_tags(source, &tenon_bare_calls);
}

const tenon_parser parser = TENON_TAG_PARSER(open_tags);
