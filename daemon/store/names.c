#include "daemon/store/names.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"
#include "daemon/refusals.h"

enum {
    /* About what a row takes with its index, beside any text. */
    KERNEL_BYTES = 48,
    SHAPE_BYTES = 64,

    ENDING_BYTES = 2,
    NO_ROOM = 1,
};

/* The steps of folding a shape. */
enum fold {
    FOLD_NOTHING,
    FOLD_GRID,
    FOLD_ALL,
};

static struct db_value folded_name(void)
{
    return db_optional_text(FOLDED_NAME, strlen(FOLDED_NAME));
}

static bool is_folded_name(struct db_value raw_name)
{
    return raw_name.len == strlen(FOLDED_NAME) &&
           memcmp(raw_name.data, FOLDED_NAME, raw_name.len) == 0;
}

/* Compilers number the kernels that they make, as in "fusion_123". Names that differ only in their
 * last two bytes get neighbouring keys, so a flood of them writes few pages of the index. */
static struct db_value hash_of_name(struct db_value raw_name)
{
    const uint8_t *bytes = raw_name.data;
    size_t stem_len = raw_name.len > ENDING_BYTES ? raw_name.len - ENDING_BYTES : 0;
    uint64_t hash = XXH3_64bits(bytes, stem_len);
    for (size_t i = stem_len; i < raw_name.len; i++)
        hash = hash << 8 | bytes[i];
    return db_integer((int64_t)hash);
}

static int find_kernel(const struct holder *holder, struct db_value raw_name, int64_t *id)
{
    return db_value_of(
        holder->db, "SELECT id FROM kernels WHERE hash = ? AND uid = ? AND raw_name = ?",
        DB_ARGS(hash_of_name(raw_name), db_integer(holder->allowance->uid), raw_name), id);
}

/* `held` is what a handle costs its process, and `added` what a new row costs besides. */
static bool has_room(const struct allowance *allowance, struct usage held, struct usage added,
                     enum share share)
{
    held.bytes = added.bytes;
    return usage_has_room(&allowance->process, held, &allowance->process_max, share) &&
           usage_has_room(&allowance->user, added, &allowance->user_max, share);
}

static void charge(struct allowance *allowance, struct usage held, struct usage added)
{
    held.bytes = added.bytes;
    usage_add(&allowance->process, held);
    usage_add(&allowance->user, added);
}

static int add_kernel_holder(const struct holder *holder, int64_t id)
{
    return db_run(holder->db, "UPDATE kernels SET holders = holders + 1 WHERE id = ?",
                  DB_ARGS(db_integer(id)));
}

/* For a known kernel: the demangler may have been out of reach the first time. */
static int add_demangled(const struct holder *holder, int64_t id, struct db_value name)
{
    struct usage added = {.bytes = (int64_t)name.len};
    if (!name.len || !has_room(holder->allowance, (struct usage){0}, added, SHARE_NAMES))
        return 0;

    int64_t changes = db_changes(holder->db);
    int rc = db_run(holder->db, "UPDATE kernels SET name = ? WHERE id = ? AND name IS NULL",
                    DB_ARGS(name, db_integer(id)));
    if (db_changes(holder->db) != changes)
        charge(holder->allowance, (struct usage){0}, added);
    return rc;
}

/* Returns NO_ROOM only if `limited`. */
static int hold_kernel(const struct holder *holder, struct db_value raw_name, struct db_value name,
                       bool limited, int64_t *id)
{
    int rc = find_kernel(holder, raw_name, id);
    if (rc < 0)
        return rc;
    struct usage held = {.names = limited};
    struct usage added = {0};
    if (*id < 0)
        added = (struct usage){1, 0, KERNEL_BYTES + (int64_t)(raw_name.len + name.len)};
    if (limited && !has_room(holder->allowance, held, added, SHARE_NAMES))
        return NO_ROOM;
    charge(holder->allowance, held, added);

    if (*id > 0) {
        rc = add_kernel_holder(holder, *id);
        return rc < 0 ? rc : add_demangled(holder, *id, name);
    }
    rc =
        db_run(holder->db,
               "INSERT INTO kernels (uid, holders, hash, raw_name, name) VALUES (?, 1, ?, ?, ?)",
               DB_ARGS(db_integer(holder->allowance->uid), hash_of_name(raw_name), raw_name, name));
    *id = db_inserted_id(holder->db);
    if (is_folded_name(raw_name))
        holder->allowance->nameless_id = 0;
    return rc;
}

int names_hold_kernel(const struct holder *holder, struct db_value raw_name, struct db_value name,
                      int64_t *id)
{
    int rc = hold_kernel(holder, raw_name, name, true, id);
    if (rc != NO_ROOM)
        return rc;
    refusal_note(REFUSAL_DEFINITION, holder->allowance->uid);
    return hold_kernel(holder, folded_name(), db_optional_text(NULL, 0), false, id);
}

int names_check_kernel(const struct holder *holder, int64_t id, struct db_value raw_name)
{
    int64_t same;
    int rc = db_value_of(holder->db, "SELECT raw_name IN (?, ?) FROM kernels WHERE id = ?",
                         DB_ARGS(raw_name, folded_name(), db_integer(id)), &same);
    return rc == 0 && same <= 0 ? -EBADMSG : rc;
}

int names_release_kernel(const struct holder *holder, int64_t id)
{
    const struct db_value *key = DB_ARGS(db_integer(id));
    int64_t text_bytes;
    int rc = db_value_of(holder->db,
                         "DELETE FROM kernels WHERE id = ? AND holders <= 1 RETURNING"
                         " length(CAST(raw_name AS BLOB)) + ifnull(length(CAST(name AS BLOB)), 0)",
                         key, &text_bytes);
    if (rc == 0 && text_bytes < 0)
        return db_run(holder->db, "UPDATE kernels SET holders = holders - 1 WHERE id = ?", key);
    usage_add(&holder->allowance->user, (struct usage){-1, 0, -KERNEL_BYTES - text_bytes});
    return rc;
}

static struct shape fold_shape(struct shape shape, enum fold fold)
{
    if (fold == FOLD_ALL)
        shape = (struct shape){
            .shared_bytes = UNKNOWN,
            .static_shared_bytes = UNKNOWN,
            .dynamic_shared_bytes = UNKNOWN,
            .registers = UNKNOWN,
            .local_bytes = UNKNOWN,
            .occupancy = UNKNOWN,
        };
    if (fold != FOLD_NOTHING) {
        memset(shape.grid, 0, sizeof(shape.grid));
        shape.flags |= SHAPE_FOLDED;
    }
    shape.reserved = 0;
    return shape;
}

static struct db_value dimension(uint32_t size)
{
    return db_optional(size ? (int64_t)size : UNKNOWN);
}

#define SHAPE_COLUMNS                                                                              \
    "kernel_id, hash, grid_x, grid_y, grid_z, block_x, block_y, block_z, cluster_x, cluster_y,"    \
    " cluster_z, shared_bytes, static_shared_bytes, dynamic_shared_bytes, registers, local_bytes," \
    " flags, occupancy"
#define SHAPE_VALUES "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"

/* Runs a statement that takes SHAPE_VALUES and gives an id. */
static int ask_about_shape(struct db *db, const char *sql, int64_t kernel_id, const struct shape *s,
                           int64_t *id)
{
    return db_value_of(
        db, sql,
        DB_ARGS(db_integer(kernel_id), db_integer((int64_t)(XXH3_64bits(s, sizeof(*s)) >> 33)),
                dimension(s->grid[0]), dimension(s->grid[1]), dimension(s->grid[2]),
                dimension(s->block[0]), dimension(s->block[1]), dimension(s->block[2]),
                dimension(s->cluster[0]), dimension(s->cluster[1]), dimension(s->cluster[2]),
                db_optional(s->shared_bytes), db_optional(s->static_shared_bytes),
                db_optional(s->dynamic_shared_bytes), db_optional(s->registers),
                db_optional(s->local_bytes), db_integer(s->flags), db_optional_real(s->occupancy)),
        id);
}

static int find_shape(struct db *db, int64_t kernel_id, const struct shape *shape, int64_t *id)
{
    return ask_about_shape(db,
                           "SELECT id FROM shapes WHERE (" SHAPE_COLUMNS ") IS (" SHAPE_VALUES ")",
                           kernel_id, shape, id);
}

/* A launch has 32 bits for an id. Once they are used up, a shape takes one that is free again. */
static int renumber_shape(struct db *db, int64_t *id)
{
    int64_t added = *id;
    int64_t taken;
    int rc;
    do {
        *id = (int64_t)(XXH3_64bits(id, sizeof(*id)) % UINT32_MAX) + 1;
        rc =
            db_value_of(db, "SELECT id FROM shapes WHERE id = ?", DB_ARGS(db_integer(*id)), &taken);
    } while (rc == 0 && taken > 0);
    return rc < 0 ? rc
                  : db_run(db, "UPDATE shapes SET id = ? WHERE id = ?",
                           DB_ARGS(db_integer(*id), db_integer(added)));
}

static int add_shape(const struct holder *holder, int64_t kernel_id, const struct shape *shape,
                     int64_t *id)
{
    int rc = ask_about_shape(
        holder->db, "INSERT INTO shapes (holders, " SHAPE_COLUMNS ") VALUES (1, " SHAPE_VALUES ")",
        kernel_id, shape, id);
    *id = db_inserted_id(holder->db);
    if (rc == 0 && *id > UINT32_MAX)
        rc = renumber_shape(holder->db, id);
    return rc < 0 ? rc : add_kernel_holder(holder, kernel_id);
}

/* The last step needs no room: there is one such shape for each name. */
static int hold_shape(const struct holder *holder, int64_t kernel_id, struct shape shape,
                      enum fold fold, int64_t *id)
{
    struct db *db = holder->db;
    struct db_value process = db_integer(holder->process_id);
    int64_t folded_before = -1;

    int rc = find_shape(db, kernel_id, &shape, id);
    if (rc == 0 && fold == FOLD_GRID)
        rc = db_value_of(db, "SELECT 1 FROM folds WHERE process_id = ? AND shape_id = ?",
                         DB_ARGS(process, db_integer(*id)), &folded_before);
    if (rc < 0)
        return rc;
    struct usage held = {.shapes = fold != FOLD_ALL && folded_before < 0};
    struct usage added = *id < 0 ? (struct usage){0, 1, SHAPE_BYTES} : (struct usage){0};
    if (fold != FOLD_ALL &&
        !has_room(holder->allowance, held, added,
                  fold == FOLD_GRID ? SHARE_GRIDLESS_SHAPES : SHARE_WHOLE_SHAPES))
        return NO_ROOM;
    charge(holder->allowance, held, added);

    rc = *id < 0 ? add_shape(holder, kernel_id, &shape, id)
                 : db_run(db, "UPDATE shapes SET holders = holders + 1 WHERE id = ?",
                          DB_ARGS(db_integer(*id)));
    if (rc == 0 && fold == FOLD_GRID && held.shapes)
        rc = db_run(db, "INSERT INTO folds (process_id, shape_id) VALUES (?, ?)",
                    DB_ARGS(process, db_integer(*id)));
    return rc;
}

int names_hold_shape(const struct holder *holder, int64_t kernel_id, const struct shape *shape,
                     int64_t *id)
{
    int64_t *nameless_id = &holder->allowance->nameless_id;
    int rc = *nameless_id ? 0 : find_kernel(holder, folded_name(), nameless_id);
    if (rc < 0)
        return rc;
    enum fold fold = kernel_id == *nameless_id ? FOLD_ALL : FOLD_NOTHING;
    while ((rc = hold_shape(holder, kernel_id, fold_shape(*shape, fold), fold, id)) == NO_ROOM) {
        refusal_note(REFUSAL_DEFINITION, holder->allowance->uid);
        fold++;
    }
    return rc;
}

int names_check_shape(const struct holder *holder, int64_t id, int64_t kernel_id,
                      const struct shape *shape)
{
    for (enum fold fold = FOLD_NOTHING; fold <= FOLD_ALL; fold++) {
        struct shape folded = fold_shape(*shape, fold);
        int64_t found;
        int rc = find_shape(holder->db, kernel_id, &folded, &found);
        if (rc < 0 || found == id)
            return rc;
    }
    return -EBADMSG;
}

int names_release_shape(const struct holder *holder, int64_t id)
{
    struct db *db = holder->db;
    const struct db_value *key = DB_ARGS(db_integer(id));
    int64_t kernel_id = -1;

    int rc = db_run(db, "DELETE FROM folds WHERE process_id = ? AND shape_id = ?",
                    DB_ARGS(db_integer(holder->process_id), db_integer(id)));
    if (rc == 0)
        rc = db_value_of(db, "DELETE FROM shapes WHERE id = ? AND holders <= 1 RETURNING kernel_id",
                         key, &kernel_id);
    if (rc < 0)
        return rc;
    if (kernel_id < 0)
        return db_run(db, "UPDATE shapes SET holders = holders - 1 WHERE id = ?", key);
    usage_add(&holder->allowance->user, (struct usage){0, -1, -SHAPE_BYTES});
    return names_release_kernel(holder, kernel_id);
}
