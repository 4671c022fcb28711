-- The kernels that took the most of the fleet's time in the last day at a theoretical occupancy of
-- a quarter or less. The occupancy is weighted by time. Some kernels are built to run so: see
-- docs/occupancy.md.
SELECT
    name,
    sum_ns AS total_ns,
    sum_launches AS launches,
    occupancy,
    limited_by,
    jobs
FROM
(
    SELECT
        kernel,
        sum(total_ns) AS sum_ns,
        sum(launches) AS sum_launches,
        round(sum(assumeNotNull(theoretical_occupancy) * total_ns) / sum_ns, 4) AS occupancy,
        arraySort(groupUniqArray(limiters)) AS limited_by,
        uniqExact(job) AS jobs
    FROM rollups FINAL
    WHERE minute >= now() - INTERVAL 1 DAY AND imported = 0
        AND ifNull(theoretical_occupancy, 1) <= 0.25 AND total_ns > 0
    GROUP BY kernel
    ORDER BY sum_ns DESC
    LIMIT 20
) AS lowest
ANY LEFT JOIN (SELECT kernel, name FROM kernels) AS names USING (kernel)
ORDER BY total_ns DESC
