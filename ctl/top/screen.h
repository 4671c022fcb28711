/* The terminal, with its keys and signals. There is one, and only the main thread uses it. */
#ifndef CTL_TOP_SCREEN_H
#define CTL_TOP_SCREEN_H

#include <stdbool.h>

#include "base/error.h"

/* What screen_wait() returns, beside the bytes that are typed. */
enum screen_event {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_CONTROL_L = 12,
    PRESS_CONTROL_U = 21,
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 256,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_F1,
    SCREEN_NOTHING, /* time to draw again */
    SCREEN_OVER,    /* a signal has asked for the end, or the terminal has gone */
};

/* Whether standard input and output are a terminal of a known kind that can move its cursor. */
bool screen_is_possible(void);

int screen_open(struct error *error);

/* Leaves the terminal as it was found. Returns the signal that asked for the end, which has its
 * default action again, or 0. */
int screen_close(void);

/* A byte or an enum screen_event. Resizing and job control are dealt with in here. */
int screen_wait(int timeout_ms);

/* Ends a screen_wait(). For any thread, also after screen_close(). */
void screen_wake(void);

/* False while we run in the background, when nothing may be drawn. */
bool screen_is_ours(void);

#endif
