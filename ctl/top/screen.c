#include "ctl/top/screen.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "base/array.h"

enum {
    ESCAPE_DELAY_MS = 50,
};

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static const struct {
    int code;
    enum screen_event event;
} keys[] = {
    {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
    {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
    {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
    {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},
    {KEY_BTAB, PRESS_BACK_TAB}, {KEY_F(1), PRESS_F1},
    {KEY_ENTER, PRESS_ENTER},   {'\r', PRESS_ENTER},
    {'\b', PRESS_BACKSPACE},    {KEY_BACKSPACE, PRESS_BACKSPACE},
};

static SCREEN *session;
static bool ours;
static int bell_fd = -1;

/* A signal may arrive on any thread. */
static atomic_int ended_by;
static atomic_bool suspend_wanted;
static atomic_bool continued;
static atomic_bool resized;

bool screen_is_possible(void)
{
    int status;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) ||
        setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    bool possible = cursor_address != NULL;
    del_curterm(cur_term);
    return possible;
}

void screen_wake(void)
{
    (void)eventfd_write(bell_fd, 1);
}

static void on_signal(int number)
{
    int saved_errno = errno;
    if (number == SIGTSTP)
        suspend_wanted = true;
    else if (number == SIGCONT)
        continued = true;
    else if (number == SIGWINCH)
        resized = true;
    else
        ended_by = number;
    screen_wake();
    errno = saved_errno;
}

/* One that our parent had us ignore stays ignored. */
static void set_action(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        (void)sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                        NULL);
}

/* These replace ncurses's handlers, which would draw and exit from whichever thread they ran on. */
static void set_actions(void (*handler)(int))
{
    for (size_t i = 0; i < ARRAY_LEN(ending_signals); i++)
        set_action(ending_signals[i], handler);
    set_action(SIGTSTP, handler);
    set_action(SIGCONT, handler);
    set_action(SIGWINCH, handler);
}

int screen_open(struct error *error)
{
    bell_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell_fd < 0)
        return error_set(error, -EIO, "cannot make an event descriptor: %s", strerror(errno));

    /* An exported $LINES or $COLUMNS would outlast a resize. */
    use_env(FALSE);
    use_tioctl(TRUE);
    session = newterm(NULL, stdout, stdin);
    if (!session)
        return error_set(error, -EIO, "cannot use this terminal: check $TERM, or give --once");
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    set_actions(on_signal);
    ours = true;
    return 0;
}

/* A terminal that is not our controlling one has no background. */
static bool in_foreground(void)
{
    pid_t group = tcgetpgrp(STDIN_FILENO);
    return group < 0 || group == getpgrp();
}

static void hand_back(void)
{
    if (screen_is_ours())
        endwin();
    ours = false;
}

int screen_close(void)
{
    hand_back();
    set_actions(SIG_DFL);
    delscreen(session);
    return ended_by;
}

bool screen_is_ours(void)
{
    return ours && in_foreground();
}

static void suspend(void)
{
    hand_back();
    set_action(SIGTSTP, SIG_DFL);
    (void)raise(SIGTSTP);
    set_action(SIGTSTP, on_signal);
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

/* After a stop that we did not see coming, the shell has put its own modes in place, and only
 * leaving curses first has all of ours set again. */
static void take_back(void)
{
    if (!isendwin())
        endwin();
    refresh();
    follow_size();
    ours = true;
}

static int read_key(void)
{
    int code = screen_is_ours() ? getch() : ERR;
    if (code == PRESS_CONTROL_L)
        clearok(curscr, TRUE);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (keys[i].code == code)
            return (int)keys[i].event;
    return code >= 0 && code < PRESS_UP ? code : SCREEN_NOTHING;
}

int screen_wait(int timeout_ms)
{
    /* ncurses may hold keys that it has read already. */
    int key = ended_by ? SCREEN_OVER : read_key();
    if (key != SCREEN_NOTHING)
        return key;

    struct pollfd watched[] = {
        {.fd = STDIN_FILENO, .events = screen_is_ours() ? POLLIN : 0},
        {.fd = STDOUT_FILENO},
        {.fd = bell_fd, .events = POLLIN},
    };
    (void)poll(watched, ARRAY_LEN(watched), timeout_ms);
    eventfd_t rings;
    (void)eventfd_read(bell_fd, &rings);

    if (atomic_exchange(&suspend_wanted, false))
        suspend();
    if (ended_by || (watched[0].revents | watched[1].revents) & (POLLHUP | POLLERR | POLLNVAL))
        return SCREEN_OVER;
    if (!in_foreground())
        ours = false;
    else if (atomic_exchange(&continued, false) || !ours)
        take_back();
    else if (atomic_exchange(&resized, false))
        follow_size();
    return read_key();
}
