#include "daemon/store/age.h"

int age_load(struct db *db, int64_t *age_ns)
{
    return db_value_of(db,
                       "SELECT max(ifnull((SELECT max(age_ns) FROM pulses), 0),"
                       " ifnull((SELECT max(arrived_ns) FROM processes), 0))",
                       NULL, age_ns);
}

int age_pulse(struct db *db, int64_t age_ns)
{
    int rc =
        db_run(db, "DELETE FROM pulses WHERE age_ns < ?", DB_ARGS(db_integer(age_ns - NS_PER_DAY)));
    if (rc < 0)
        return rc;
    return db_run(db, "REPLACE INTO pulses SELECT ?, ifnull(sum(accepted), 0) FROM holdings",
                  DB_ARGS(db_integer(age_ns)));
}

int age_launch_rate(struct db *db, int64_t age_ns, double *rate)
{
    struct db_rows rows = db_query(db,
                                   "SELECT age_ns, (SELECT sum(accepted) FROM holdings) - accepted"
                                   " FROM pulses ORDER BY age_ns LIMIT 1",
                                   NULL);
    *rate = 0;
    if (db_next(&rows) && age_ns > db_integer_at(&rows, 0) && db_integer_at(&rows, 1) > 0)
        *rate = (double)db_integer_at(&rows, 1) * NS_PER_SECOND /
                (double)(age_ns - db_integer_at(&rows, 0));
    return db_done(&rows, 0);
}
