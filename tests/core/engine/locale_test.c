/* A host may have set a locale with decimal commas. */
#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/replies.h"
#include "support/paths.h"
#include "support/scratch.h"

/* It is made here, since few machines have one installed. */
static void use_decimal_commas(void)
{
    const char *source = write_scratch_text(
        "numbers", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    const char *words[] = {"localedef", "--quiet", "-c", "-i", source, scratch_file("commas"), NULL};
    pid_t child = 0;
    if (posix_spawnp(&child, words[0], NULL, NULL, (char **)words, environ) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_file("."), 1);
    if (!setlocale(LC_NUMERIC, "commas"))
        cr_skip_test("localedef could not make a locale");
    cr_assert_str_eq(format_text("%.1f", 0.5), "0,5");
}

static const char *kept(tenon_text *text)
{
    const char *copy = format_text("%s", tenon_text_data(text));
    tenon_text_free(text);
    return copy;
}

/* All that reads or writes a fraction: a configuration, a description, a template, a request and a schema. */
static const char *do_everything(void)
{
    const char *path = model_file("llama-yarn/hf");
    const char *source = "{{ 1.5 + '2.25' | float }} {{ '%.2f' | format(1234.5) }} {{ [0.125] | tojson }}";
    const char *request = "{\"messages\": [{\"role\": \"user\", \"content\": \"\"}]}";
    tenon_text *description = NULL;
    tenon_text *prompt = NULL;
    tenon_runtime *runtime = open_runtime(NULL);
    ASSERT_OK(tenon_inspect(runtime, path, &description, &error));
    tenon_runtime_free(runtime);
    ASSERT_OK(tenon_render_prompt(NULL, source, strlen(source), request, strlen(request), &prompt, &error));
    cr_assert_str_eq(tenon_text_data(prompt), "3.75 1234.50 [0.125]");
    tenon_text_free(prompt);

    tenon_model *model = open_model(path);
    tenon_context *context = open_context(model, (tenon_context_options){0});
    const struct outcome sampled =
        ask(context, "{\"prompt\": \"a\", \"temperature\": 0.7, \"top_p\": 0.9, \"seed\": 1, \"max_tokens\": 20}");
    const struct outcome number =
        ask(context, "{\"prompt\": \"a\", \"temperature\": 0, \"max_tokens\": 6, \"response_format\": "
                     "{\"type\": \"json_schema\", \"json_schema\": {\"schema\": "
                     "{\"type\": \"number\", \"minimum\": 0.25, \"maximum\": 0.29}}}}");
    cr_assert_not_null(strstr(number.text, "0.2"), "%s", number.text);
    tenon_context_free(context);
    tenon_model_free(model);
    return format_text("%s\n%s\n%s", kept(description), sampled.text, number.text);
}

Test(locale, with_decimal_commas_changes_nothing)
{
    const char *expected = do_everything();
    use_decimal_commas();
    cr_assert_str_eq(do_everything(), expected);
    setlocale(LC_NUMERIC, "C");
}
