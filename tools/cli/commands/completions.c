/* Shell completions, from the tables of commands and options. Whatever is neither completes as a path. */
#include <stdio.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/commands/table.h"
#include "cli/options/table.h"

/* The cases of a switch on the command, which set `choices`. */
static void print_cases(void)
{
    fputs("    '') choices='", stdout);
    for (const struct command *command = command_table; command->name; command++) {
        if (command->summary)
            printf("%s ", command->name);
    }
    puts("help version' ;;");
    for (const struct command *command = command_table; command->name; command++) {
        if (!command->summary)
            continue;
        printf("    %s) choices='", command->name);
        for (const struct option *option = option_table; option->commands; option++) {
            for (const char *const *spelling = option->spellings; (option->commands & command->bit) && *spelling;
                 spelling++)
                printf(" %s", *spelling);
        }
        puts("' ;;");
    }
}

static void print_for_bash(void)
{
    puts("_tenon() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} command='' choices=''\n"
         "    ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}\n"
         "    [[ -z $command || $word == -* ]] || return 0\n"
         "    case $command in");
    print_cases();
    puts("    esac\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _tenon tenon");
}

static void print_for_zsh(void)
{
    puts("#compdef tenon\n"
         "local command='' choices=''\n"
         "((CURRENT == 2)) || command=$words[2]\n"
         "[[ -z $command || $PREFIX == -* ]] || { _files; return }\n"
         "case $command in");
    print_cases();
    puts("esac\ncompadd -- ${=choices}");
}

static void end_with_description(const char *text)
{
    fputs(" -d '", stdout);
    for (; *text; text++)
        printf("%s%c", *text == '\'' || *text == '\\' ? "\\" : "", *text);
    puts("'");
}

static void print_option_for_fish(const struct command *command, const struct option *option)
{
    printf("complete -c tenon -n '__fish_seen_subcommand_from %s'%s", command->name, option->kind == FLAG ? "" : " -r");
    for (const char *const *spelling = option->spellings; *spelling; spelling++) {
        const bool is_long = (*spelling)[1] == '-';
        printf(" %s %s", is_long ? "-l" : "-o", *spelling + 1 + is_long);
    }
    end_with_description(option->help);
}

static void print_for_fish(void)
{
    for (const struct command *command = command_table; command->name; command++) {
        if (!command->summary)
            continue;
        printf("complete -c tenon -n __fish_use_subcommand -f -a %s", command->name);
        end_with_description(command->summary);
        for (const struct option *option = option_table; option->commands; option++) {
            if (option->commands & command->bit)
                print_option_for_fish(command, option);
        }
    }
}

bool command_completions(struct job *job)
{
    const char *shell = job->options.inputs.count == 1 ? job->options.inputs.list[0] : "";
    if (strcmp(shell, "bash") == 0)
        print_for_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_for_zsh();
    else if (strcmp(shell, "fish") == 0)
        print_for_fish();
    else
        return fail_usage(&job->failure, "name one shell: bash, zsh or fish");
    return true;
}
