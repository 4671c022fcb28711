-- The kernels that took the most of the fleet's time in the last day. Percentiles are by nearest
-- rank in the merged histogram, as kstatctl finds them.
SELECT
    name,
    sum_launches AS launches,
    sum_ns AS total_ns,
    sum_timed AS timed,
    gpus,
    least(most_ns, greatest(least_ns, middles[1])) AS p50_ns,
    least(most_ns, greatest(least_ns, middles[2])) AS p95_ns,
    least(most_ns, greatest(least_ns, middles[3])) AS p99_ns
FROM
(
    SELECT
        kernel,
        sum_launches,
        sum_ns,
        gpus,
        sum_timed,
        least_ns,
        most_ns,
        -- A bin below 128 is its value. Above, each doubling has 64 bins: take the middle of one.
        arrayMap(bin -> if(bin < 128, toUInt64(bin),
                bitShiftLeft(toUInt64(129 + bin % 64 * 2), toUInt8(intDiv(bin, 64) - 2))),
            [
                used_bins[arrayCount(n -> n * 100 < sum_timed * 50, so_far) + 1],
                used_bins[arrayCount(n -> n * 100 < sum_timed * 95, so_far) + 1],
                used_bins[arrayCount(n -> n * 100 < sum_timed * 99, so_far) + 1]
            ]) AS middles
    FROM
    (
        SELECT
            kernel,
            sum(launches) AS sum_launches,
            sum(timed) AS sum_timed,
            sum(total_ns) AS sum_ns,
            uniqExact(gpu_uuid) AS gpus,
            assumeNotNull(min(min_ns)) AS least_ns,
            assumeNotNull(max(max_ns)) AS most_ns,
            tupleElement(sumMap(bins, counts), 1) AS used_bins,
            arrayCumSum(tupleElement(sumMap(bins, counts), 2)) AS so_far
        FROM rollups FINAL
        WHERE minute >= now() - INTERVAL 1 DAY AND imported = 0
        GROUP BY kernel
        HAVING sum_timed > 0
        ORDER BY sum_ns DESC
        LIMIT 20
    )
) AS hottest
ANY LEFT JOIN (SELECT kernel, name FROM kernels) AS names USING (kernel)
ORDER BY total_ns DESC
