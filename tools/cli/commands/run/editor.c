#include "cli/commands/run/editor.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define HISTORY_LINES 1000

static char *prompt_text(EditLine *line)
{
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor && ((struct editor *)editor)->continuing ? "... " : ">>> ";
}

void editor_open(struct editor *editor)
{
    /* Models speak UTF-8 whatever the locale says, and libedit drops what the locale cannot decode. */
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C.UTF-8");

    *editor = (struct editor){.screen = isatty(STDOUT_FILENO) ? stdout : stderr};
    editor->history = must_have(history_init());
    editor->line = must_have(el_init("tenon", stdin, editor->screen, stderr));

    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_PROMPT, prompt_text);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_HIST, history, editor->history);
    el_set(editor->line, EL_SIGNAL, 1);
    el_set(editor->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor->line, EL_BIND, "^I", "ed-insert", NULL);
    el_set(editor->line, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
    el_set(editor->line, EL_BIND, "\033[1~", "ed-move-to-beg", NULL);
    el_set(editor->line, EL_BIND, "\033[4~", "ed-move-to-end", NULL);
}

static void interrupt_reading(int number)
{
    (void)number;
}

const char *editor_read(struct editor *editor, struct pool *pool)
{
    const struct sigaction action = {.sa_handler = interrupt_reading};
    sigaction(SIGINT, &action, NULL);

    const char *message = "";
    for (editor->continuing = false;; editor->continuing = true) {
        int count = 0;
        errno = 0;
        const char *typed = el_gets(editor->line, &count);
        if (!typed) {
            const bool interrupted = count < 0 && errno == EINTR;
            fputs(interrupted ? "\n(/exit or Ctrl-D leaves)\n" : "\n", editor->screen);
            return interrupted ? "" : NULL;
        }
        const int length = (int)strcspn(typed, "\r\n");
        HistEvent event;
        if (length > 0)
            history(editor->history, &event, H_ENTER, pool_format(pool, "%.*s", length, typed));
        if (length == 0 || typed[length - 1] != '\\')
            return pool_format(pool, "%s%.*s", message, length, typed);
        message = pool_format(pool, "%s%.*s\n", message, length - 1, typed);
    }
}

void editor_close(struct editor *editor)
{
    el_end(editor->line);
    history_end(editor->history);
}
