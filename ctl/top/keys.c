#include "ctl/top/keys.h"

#include "base/arith.h"
#include "base/array.h"
#include "ctl/top/screen.h"

enum {
    BINDING_KEYS_MAX = 8,
    FAR = 1 << 28, /* more rows than any list has */
};

struct binding {
    int keys[BINDING_KEYS_MAX]; /* up to a 0 */
    int (*act)(struct view *view, int key);
    const char *label;
    const char *help;
};

static struct pane *focused(struct view *view)
{
    return &view->panes[view->focus];
}

static int distance_of(int key, int page)
{
    switch (key) {
    case PRESS_UP:
    case 'k':
        return -1;
    case PRESS_DOWN:
    case 'j':
        return 1;
    case PRESS_PAGE_UP:
        return -page;
    case PRESS_PAGE_DOWN:
        return page;
    case PRESS_HOME:
    case 'g':
        return -FAR;
    case PRESS_END:
    case 'G':
        return FAR;
    default:
        return 0;
    }
}

static int move_cursor(struct view *view, int key)
{
    pane_move(focused(view), distance_of(key, (int)max_size(focused(view)->page, 1)));
    return 0;
}

static int change_pane(struct view *view, int key)
{
    if (view->focus != PANE_SHAPES)
        view->focus = (view->focus + (key == PRESS_TAB ? 1 : PANE_SHAPES - 1)) % PANE_SHAPES;
    return 0;
}

static int change_window(struct view *view, int key)
{
    bool has_given = window_of(view->options, WINDOW_ALL) == WINDOW_GIVEN;
    unsigned count = has_given ? WINDOW_GIVEN + 1 : WINDOW_GIVEN;
    unsigned window = key == 'w' ? (view->subject.window + 1) % count : (unsigned)(key - '1');
    if (window < count)
        view->subject.window = window;
    return 0;
}

/* What was chosen in the later panes may not be a part of the new choice. */
static void choose(struct view *view, enum pane_kind kind, json_t *row)
{
    for (size_t i = kind; i < ARRAY_LEN(view->subject.chosen); i++) {
        json_decref(view->subject.chosen[i]);
        view->subject.chosen[i] = NULL;
    }
    view->subject.chosen[kind] = json_incref(row);
}

static int open_row(struct view *view, int key)
{
    (void)key;
    enum pane_kind kind = view->focus;
    json_t *row = pane_current(focused(view));
    if (!row || kind == PANE_SHAPES || (kind == PANE_GPUS && !*row_text(row, "uuid")))
        return 0;

    bool again = pane_is_same_row(focused(view), row, view->subject.chosen[kind]);
    choose(view, kind, again ? NULL : row);
    pane_move(focused(view), 0);
    if (kind != PANE_KERNELS)
        return 0;

    /* If the kernel was closed a moment ago, the sample is still about it, and none is asked for.
     */
    view->focus = PANE_SHAPES;
    pane_free(focused(view));
    pane_init(focused(view), PANE_SHAPES, NULL);
    return pane_fill(focused(view), view->sample->rows[PANE_SHAPES]);
}

static int clear_filter(struct view *view)
{
    focused(view)->filter[0] = '\0';
    view->typing = false;
    return pane_rearrange(focused(view));
}

static int go_back(struct view *view, int key)
{
    (void)key;
    if (*focused(view)->filter)
        return clear_filter(view);
    if (view->focus == PANE_SHAPES) {
        view->focus = PANE_KERNELS;
        choose(view, PANE_KERNELS, NULL);
    } else if (view->zoomed) {
        view->zoomed = false;
    } else {
        choose(view, view->subject.chosen[PANE_PROCESSES] ? PANE_PROCESSES : PANE_GPUS, NULL);
    }
    return 0;
}

static int change_order(struct view *view, int key)
{
    if (key != 'r')
        return pane_step_sort(focused(view), view->sample,
                              key == '<' || key == PRESS_LEFT ? -1 : 1);
    focused(view)->reversed = !focused(view)->reversed;
    return pane_rearrange(focused(view));
}

static int toggle(struct view *view, int key)
{
    if (key == '/')
        view->typing = true;
    else if (key == 'z')
        view->zoomed = !view->zoomed;
    else if (key == ' ')
        view->held = view->sample && !view->held;
    else
        view->quitting = true;
    return 0;
}

static int open_sheet(struct view *view, int key)
{
    if (key == 'n' && view->focus < PANE_KERNELS)
        return 0;
    view->sheet = key == 'c' ? SHEET_COVERAGE : key == 'n' ? SHEET_NAME : SHEET_HELP;
    view->sheet_line = 0;
    return 0;
}

/* clang-format off */
static const struct binding bindings[] = {
    {{'1', '2', '3', '4', '5', 'w'}, change_window,
     "1 2 3 4, w", "The last 1, 5 or 15 minutes, or all; the next window"},
    {{PRESS_TAB, PRESS_BACK_TAB}, change_pane,
     "Tab", "The next pane"},
    {{PRESS_UP, PRESS_DOWN, 'j', 'k'}, move_cursor,
     "Up Down, k j", "Select a row"},
    {{PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END, 'g', 'G'}, move_cursor,
     "PgUp PgDn, g G", "A page at a time; the first or the last row"},
    {{PRESS_ENTER}, open_row,
     "Enter", "Open a kernel, or narrow the panes below to a GPU or process"},
    {{PRESS_ESCAPE, PRESS_BACKSPACE}, go_back,
     "Esc", "Go back: from a filter, a kernel, a zoom or a narrowing"},
    {{'/'}, toggle,
     "/", "Filter the pane by typing"},
    {{PRESS_LEFT, PRESS_RIGHT, '<', '>', 's', 'r'}, change_order,
     "Left Right, s, r", "Sort by another column; reverse the order"},
    {{'z'}, toggle,
     "z", "Give the pane the whole screen"},
    {{' '}, toggle,
     "Space", "Hold the figures still"},
    {{'n'}, open_sheet,
     "n", "The kernel's whole name"},
    {{'c'}, open_sheet,
     "c", "Coverage: what the figures may be missing"},
    {{'?', 'h', PRESS_F1}, open_sheet,
     "?, h, F1", "This help"},
    {{'q'}, toggle,
     "q", "Quit"},
};
/* clang-format on */

static int type(struct view *view, int key)
{
    char *filter = focused(view)->filter;
    size_t len = strlen(filter);
    if (key == PRESS_ESCAPE)
        return clear_filter(view);
    if (key == PRESS_ENTER) {
        view->typing = false;
        return 0;
    }
    if (key >= PRESS_UP)
        return move_cursor(view, key);

    if (key == PRESS_CONTROL_U) {
        len = 0;
    } else if (key == PRESS_BACKSPACE) {
        while (len > 0 && ((unsigned char)filter[--len] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && len < PANE_FILTER_MAX) {
        filter[len++] = (char)key;
    }
    filter[len] = '\0';
    return pane_rearrange(focused(view));
}

/* The drawing keeps the line within the text. */
static void read_sheet(struct view *view, int key)
{
    int distance = distance_of(key, view->sheet_height);
    view->sheet_line = (int)min_i64(max_i64(view->sheet_line + distance, 0), FAR);
    if (key == 'q')
        view->quitting = true;
    else if (distance == 0 && key != PRESS_CONTROL_L)
        view->sheet = SHEET_NONE;
}

int keys_apply(struct view *view, int key)
{
    if (view->typing)
        return type(view, key);
    if (view->sheet) {
        read_sheet(view, key);
        return 0;
    }
    for (const struct binding *at = bindings; at < bindings + ARRAY_LEN(bindings); at++)
        for (const int *bound = at->keys; *bound; bound++)
            if (*bound == key)
                return at->act(view, key);
    return 0;
}

void keys_put_help(struct buf *out)
{
    for (const struct binding *at = bindings; at < bindings + ARRAY_LEN(bindings); at++)
        buf_printf(out, "%-16s  %s\n", at->label, at->help);
    buf_puts(out, "\nBUSY% is the part of the window in which a kernel was running; copies are not "
                  "recorded. NOW is that of the last seconds. OVER TIME spans the window, and has "
                  "? where that is not known. SHARE is of the time of all kernels. OCC is "
                  "theoretical occupancy, and ACHIEVED what a producer measured. A dash is a "
                  "figure that is not known.\n");
}
