/* One whole picture of the view. */
#ifndef CTL_TOP_FRAME_H
#define CTL_TOP_FRAME_H

#include "ctl/top/canvas.h"
#include "ctl/top/view.h"

/* These also keep the view's scroll positions within what there is to show. */
void frame_draw(struct view *view);

/* The parts between the top line and the bottom lines. The view has a sample. */
void overview_draw(struct view *view, struct area area);
void detail_draw(struct view *view, struct area area);

#endif
