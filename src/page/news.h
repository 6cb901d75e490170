/* Whether tonight's rate is news, or a wobble. docs/report.md gives the test. */
#ifndef RETAG_PAGE_NEWS_H
#define RETAG_PAGE_NEWS_H

#include "store/nights.h"

/* A volume is a rate out of very many. */
#define RATE_OF_VOLUME 1e13

typedef struct {
    double count, of; /* `of` is 0 where it was not measured */
} NightRate;

typedef struct {
    double usual; /* the rate; NaN if no earlier night has one */
    double score; /* in standard deviations, below 0 for a fall; 0 for a change too small to matter */
} Departure;

typedef struct {
    NightRate nights[NIGHT_LIMIT]; /* tonight first */
} RateHistory;

/* How far a rate is taken to drift from night to night, until its own history says: the variance of its log
 * odds. It is the median of what the rates show, if they are enough; `count` may be 0. */
double news_assume_drift(const RateHistory *rates, int count);

Departure news_weigh(const RateHistory *history, double assumed_drift);

/* The size of score that any of so many steady rates reaches with that chance. */
double news_bar(int rates, double chance);

#endif
