-- The GPUs that ran the same shapes slowest in the last day. A GPU's peers are those of its model,
-- and a shape counts if at least 3 ran it at least 100 times. slowdown is the GPU's time in those
-- shapes, over what it would have taken at the median of the peers' means. Collectives are left out:
-- they last longest on the GPUs that wait for a slow one.
SELECT
    run.1 AS node,
    run.2 AS gpu_uuid,
    gpu_name,
    round(sum(run.3) / sum(run.4 * usual_ns), 3) AS slowdown,
    count() AS shapes,
    sum(run.3) AS total_ns
FROM
(
    SELECT
        gpu_name,
        groupArray((node, gpu_uuid, sum_ns, sum_timed)) AS runs,
        quantileExact(0.5)(sum_ns / sum_timed) AS usual_ns
    FROM
    (
        SELECT
            node, gpu_uuid, gpu_name, kernel, grid, block, cluster,
            ifNull(toInt64(shared_bytes), -1) AS shared,
            ifNull(toInt64(registers), -1) AS regs,
            sum(total_ns) AS sum_ns,
            sum(timed) AS sum_timed
        FROM rollups FINAL
        WHERE minute >= now() - INTERVAL 1 DAY AND imported = 0
            AND gpu_uuid != '' AND notEmpty(grid)
            AND kernel GLOBAL NOT IN (SELECT kernel FROM kernels WHERE collective = 1)
        GROUP BY node, gpu_uuid, gpu_name, kernel, grid, block, cluster, shared, regs
        HAVING sum_timed >= 100
    )
    GROUP BY gpu_name, kernel, grid, block, cluster, shared, regs
    HAVING count() >= 3 AND usual_ns > 0
) AS by_shape
ARRAY JOIN runs AS run
GROUP BY node, gpu_uuid, gpu_name
ORDER BY slowdown DESC, node, gpu_uuid
LIMIT 20
