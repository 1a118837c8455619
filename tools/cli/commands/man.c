/* The man page, from the tables of commands and options. */
#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/commands/table.h"
#include "cli/options/table.h"

/* Roff takes a backslash for an escape, and a hyphen for a place to break the line. */
static void print_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '\\' || *text == '-')
            putchar('\\');
        putchar(*text == '\\' ? 'e' : *text);
    }
}

static void print_option(const struct option *option)
{
    puts(".TP");
    for (const char *const *spelling = option->spellings; *spelling; spelling++) {
        fputs(spelling == option->spellings ? "\\fB" : ", \\fB", stdout);
        print_text(*spelling);
        fputs("\\fR", stdout);
    }
    printf(" \\fI%s\\fR\n", option->value_name ? option->value_name : "");
    print_text(option->help);
    putchar('\n');
}

static void print_command(const struct command *command)
{
    printf(".SS tenon %s", command->name);
    print_text(command->operands);
    printf("\n%s.\n", command->summary);
    print_text(command->details);
    putchar('\n');
    for (const struct option *option = option_table; option->commands; option++) {
        if ((option->commands & command->bit) && (option->commands & LOADING) != LOADING)
            print_option(option);
    }
}

bool command_man(struct job *job)
{
    (void)job;
    printf(".TH TENON 1 \"\" \"tenon %s\"\n.SH NAME\ntenon \\- run and serve language models\n", tenon_version());
    puts(".SH SYNOPSIS\n.B tenon\n.I COMMAND\n.RI [ OPTIONS ]\n"
         ".SH DESCRIPTION\nA MODEL is a GGUF file, a safetensors folder, a listed name or hf.co/OWNER/REPO[:QUANT].\n"
         "Results go to standard output, and everything else to standard error.\n.SH COMMANDS");
    for (const struct command *command = command_table; command->name; command++) {
        if (command->summary)
            print_command(command);
    }
    puts(".SH LOADING A MODEL\nEvery command that loads or plans a model takes these options.\n"
         "Some others take a few of them, as their help shows.");
    for (const struct option *option = option_table; option->commands; option++) {
        if ((option->commands & LOADING) == LOADING)
            print_option(option);
    }
    puts(".SH EXIT STATUS\n0 if it is done, 1 if it was refused or failed, and 2 for bad usage.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/tenon of the installation.");
    return true;
}
