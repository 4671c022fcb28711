-- A kernel's time and registers on each of the last 30 days, in UTC, for each model of GPU. Put a
-- part of its name in place of flash_fwd.
SELECT
    name,
    day,
    gpu_name,
    sum_launches AS launches,
    sum_ns AS total_ns,
    intDiv(sum_ns, sum_timed) AS mean_ns,
    least_registers,
    most_registers
FROM
(
    SELECT
        kernel,
        toDate(minute) AS day,
        gpu_name,
        sum(launches) AS sum_launches,
        sum(timed) AS sum_timed,
        sum(total_ns) AS sum_ns,
        min(registers) AS least_registers,
        max(registers) AS most_registers
    FROM rollups FINAL
    WHERE minute >= now() - INTERVAL 30 DAY AND imported = 0
        AND kernel GLOBAL IN (SELECT kernel FROM kernels WHERE position(name, 'flash_fwd') > 0)
    GROUP BY kernel, day, gpu_name
    HAVING sum_timed > 0
) AS days
ANY LEFT JOIN (SELECT kernel, name FROM kernels) AS names USING (kernel)
ORDER BY name, gpu_name, day
