/* Taking the terminal over, and giving it back as it was. */
#include "server/cli/demo/demo.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The alternate screen, with no cursor and no wrapping of long lines. */
#define TAKE_OVER "\033[?1049h\033[?25l\033[?7l\033[2J"
#define GIVE_BACK "\033[?7h\033[?25h\033[?1049l"

/* A terminal that does not know its size is taken to have the usual one. */
static struct winsize read_size(void) {
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row) {
        return (struct winsize){.ws_row = CW_SCREEN_ROWS, .ws_col = CW_SCREEN_COLUMNS};
    }
    return size;
}

bool cw_terminal_is_usable(void) {
    const char *kind = getenv("TERM");
    struct winsize size = read_size();
    /* tmux keeps a row for itself, and the last one here is only for warnings. */
    return isatty(STDOUT_FILENO) && kind && *kind && strcmp(kind, "dumb") != 0 &&
           size.ws_row >= CW_SCREEN_ROWS - 1 && size.ws_col >= CW_SCREEN_COLUMNS;
}

void cw_terminal_forget(cw_terminal *terminal) {
    for (int row = 0; row < CW_SCREEN_ROWS; row++) {
        free(terminal->rows[row]);
        terminal->rows[row] = NULL;
    }
    terminal->height = read_size().ws_row;
}

/* Echoed keys would spoil the picture. A background job is stopped if it changes the modes. */
static void take_over(cw_terminal *terminal) {
    terminal->has_changed_modes =
        tcgetpgrp(STDOUT_FILENO) == getpgrp() && tcgetattr(STDOUT_FILENO, &terminal->modes) == 0;
    if (terminal->has_changed_modes) {
        struct termios silent = terminal->modes;
        silent.c_lflag &= ~(tcflag_t)ECHO;
        tcsetattr(STDOUT_FILENO, TCSANOW, &silent);
    }
    fputs(TAKE_OVER, stdout);
    cw_terminal_forget(terminal);
}

static void give_back(const cw_terminal *terminal) {
    fputs(GIVE_BACK, stdout);
    fflush(stdout);
    if (terminal->has_changed_modes) {
        tcsetattr(STDOUT_FILENO, TCSAFLUSH, &terminal->modes);
    }
}

static void on_signal(uv_signal_t *signal, int number) {
    cw_terminal *terminal = signal->data;
    if (number == SIGTSTP) {
        give_back(terminal);
        raise(SIGSTOP);
        take_over(terminal);
    } else {
        fputs("\033[2J", stdout);
        cw_terminal_forget(terminal);
    }
}

void cw_terminal_open(cw_terminal *terminal, uv_loop_t *loop) {
    static const int numbers[] = {SIGWINCH, SIGTSTP};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        uv_signal_init(loop, &terminal->signals[i]);
        terminal->signals[i].data = terminal;
        uv_signal_start(&terminal->signals[i], on_signal, numbers[i]);
    }
    take_over(terminal);
}

void cw_terminal_show(cw_terminal *terminal, const char *frame) {
    for (int row = 0; row < CW_SCREEN_ROWS && row < terminal->height; row++) {
        int length = (int)strcspn(frame, "\n");
        char *text = cw_format("%.*s", length, frame);
        if (!terminal->rows[row] || strcmp(text, terminal->rows[row]) != 0) {
            printf("\033[%d;1H%s\033[K", row + 1, text);
        }
        free(terminal->rows[row]);
        terminal->rows[row] = text;
        frame += length + (frame[length] == '\n');
    }
}

void cw_terminal_close(cw_terminal *terminal) {
    give_back(terminal);
    cw_terminal_forget(terminal);
}
