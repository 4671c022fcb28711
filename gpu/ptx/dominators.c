#include "gpu/ptx/dominators.h"

#include <errno.h>
#include <stdlib.h>

/* Vertices are numbered from 1 in the order of a depth-first search; 0 is none. */
struct vertex {
    int32_t node;
    int32_t parent;
    int32_t next_edge;
    int32_t semi;
    int32_t ancestor; /* in the forest of those that are done */
    int32_t best;     /* the one with the least `semi` on the way up to it */
    int32_t bucket;   /* the first whose semidominator this is, and the next in the same bucket */
    int32_t in_bucket;
    int32_t dominator;
    int32_t below; /* while a path is being compressed */
};

struct search {
    ptx_edges_fn *edges;
    const void *graph;
    struct vertex *vertices;
    int32_t *number; /* by node */
    int32_t count;
};

static int32_t visit(struct search *search, int32_t node, int32_t parent)
{
    int32_t v = search->number[node] = ++search->count;
    search->vertices[v] = (struct vertex){node, parent, .semi = v, .best = v};
    return v;
}

static void walk(struct search *search, int32_t root, int32_t *postorder)
{
    for (int32_t v = visit(search, root, 0); v;) {
        struct vertex *vertex = &search->vertices[v];
        struct ptx_edges next = search->edges(search->graph, vertex->node, true);
        if (vertex->next_edge == next.count) {
            *postorder++ = vertex->node;
            v = vertex->parent;
            continue;
        }
        int32_t node = next.blocks[vertex->next_edge++];
        if (!search->number[node])
            v = visit(search, node, v);
    }
}

static int32_t evaluate(struct vertex *vertices, int32_t v)
{
    int32_t top = v;
    vertices[v].below = 0;
    for (int32_t up; (up = vertices[top].ancestor) && vertices[up].ancestor; top = up)
        vertices[up].below = top;

    for (int32_t at = vertices[top].below; at; at = vertices[at].below) {
        const struct vertex *above = &vertices[vertices[at].ancestor];
        if (vertices[above->best].semi < vertices[vertices[at].best].semi)
            vertices[at].best = above->best;
        vertices[at].ancestor = above->ancestor;
    }
    return vertices[v].best;
}

static void settle(struct search *search, int32_t w)
{
    struct vertex *vertices = search->vertices;
    struct vertex *vertex = &vertices[w];
    struct ptx_edges previous = search->edges(search->graph, vertex->node, false);
    for (int32_t i = 0; i < previous.count; i++) {
        int32_t v = search->number[previous.blocks[i]];
        int32_t semi = v ? vertices[evaluate(vertices, v)].semi : w;
        vertex->semi = semi < vertex->semi ? semi : vertex->semi;
    }
    vertex->in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = w;
    vertex->ancestor = vertex->parent;

    for (int32_t v = vertices[vertex->parent].bucket; v; v = vertices[v].in_bucket) {
        int32_t u = evaluate(vertices, v);
        vertices[v].dominator = vertices[u].semi < vertices[v].semi ? u : vertex->parent;
    }
    vertices[vertex->parent].bucket = 0;
}

static void solve(struct search *search, int32_t root, struct ptx_dominators *out)
{
    struct vertex *vertices = search->vertices;
    walk(search, root, out->order);
    out->reached = search->count;
    for (int32_t i = 0, j = out->reached - 1; i < j; i++, j--) {
        int32_t node = out->order[i];
        out->order[i] = out->order[j];
        out->order[j] = node;
    }

    for (int32_t w = search->count; w > 1; w--)
        settle(search, w);
    for (struct vertex *w = &vertices[2]; w <= &vertices[search->count]; w++) {
        if (w->dominator != w->semi)
            w->dominator = vertices[w->dominator].dominator;
        out->immediate[w->node] = vertices[w->dominator].node;
    }
}

int ptx_dominators_find(struct ptx_dominators *out, ptx_edges_fn *edges, const void *graph,
                        int32_t count, int32_t root)
{
    size_t size = (size_t)count;
    struct search search = {edges, graph, calloc(size + 1, sizeof(struct vertex)),
                            calloc(size, sizeof(int32_t)), 0};
    *out = (struct ptx_dominators){calloc(size, sizeof(int32_t)), calloc(size, sizeof(int32_t)), 0};
    bool allocated = search.vertices && search.number && out->immediate && out->order;
    if (allocated) {
        for (int32_t i = 0; i < count; i++)
            out->immediate[i] = PTX_NONE;
        solve(&search, root, out);
    } else {
        free(out->immediate);
        free(out->order);
    }
    free(search.vertices);
    free(search.number);
    return allocated ? 0 : -ENOMEM;
}
