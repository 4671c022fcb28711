/* Whether two sets of durations differ by more than chance would make them. */
#ifndef CTL_DIFF_NOISE_H
#define CTL_DIFF_NOISE_H

#include "proto/stats.h"

/* A set of durations, as far as its mean is concerned. */
struct moments {
    double mean;
    double variance; /* over `count`, it gives the variance of the mean */
    double count;    /* of independent observations, at least 1 */
};

/* A weighted sum of differences between means. A zeroed one is empty. */
struct estimate {
    double value;
    double variance;
    double unsteadiness; /* the Welch-Satterthwaite sum: each variance squared, over its freedom */
};

/* Of at least one timed launch, without the shortest and the longest `trim` of them (0 to under
 * 0.5). Each `sharers` launches are one observation: they waited for the same thing. */
struct moments moments_of(const struct stats *stats, double trim, double sharers);

/* Adds weight * (a's mean - b's mean). */
void estimate_add(struct estimate *estimate, double weight, struct moments a, struct moments b);

/* How far from 0 chance takes the estimate, as rarely as it takes a normal value `sigmas` standard
 * deviations. INFINITY if there are too few observations to tell. */
double estimate_noise(const struct estimate *estimate, double sigmas);

/* How many standard deviations a normal value exceeds, either way, with this probability. */
double noise_sigmas(double probability);

#endif
