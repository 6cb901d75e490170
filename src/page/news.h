/* Whether tonight's rate is news, or a wobble. docs/report.md gives the test. */
#ifndef RETAG_PAGE_NEWS_H
#define RETAG_PAGE_NEWS_H

enum { NIGHT_LIMIT = 29 }; /* tonight, and four weeks */

/* A volume is a rate out of very many. */
#define RATE_OF_VOLUME 1e13

typedef struct {
    double count, of; /* `of` is 0 where it was not measured */
} NightRate;

typedef struct {
    double usual; /* the rate; NaN if no earlier night has one */
    double score; /* in standard deviations, below 0 for a fall; 0 for a change too small to matter */
} Departure;

/* `count` is below NIGHT_LIMIT. */
Departure news_weigh(const NightRate *earlier, int count, NightRate tonight);

/* The size of score that any of so many steady rates reaches with that chance. */
double news_bar(int rates, double chance);

#endif
