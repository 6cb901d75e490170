#include <math.h>

#include "base/random.h"
#include "page/news.h"
#include "test.h"

enum { RATES = 30, TRIALS = 500 };

static double draw_normal(Random *random) {
    const double radius = sqrt(-2 * log(1 - (double)random_uniform(random)));
    return radius * cos(2 * acos(-1) * (double)random_uniform(random));
}

/* By the gaps between hits, or for many as a normal. */
static double draw_binomial(Random *random, double calls, double chance) {
    if (calls * chance > 100)
        return round(calls * chance + sqrt(calls * chance * (1 - chance)) * draw_normal(random));
    int hits = -1;
    for (int64_t call = 0; (double)call <= calls; hits++)
        call += 1 + (int64_t)(log(1 - (double)random_uniform(random)) / log1p(-chance));
    return hits;
}

typedef struct {
    double calls; /* a night */
    int earlier;  /* nights */
    double drift; /* of each rate's log odds from night to night */
} Centre;

/* Whether there is news: of the rate that is raised from 10% to 20%, or with none raised, of any. */
static bool draw_news(Random *random, Centre centre, int raised) {
    RateHistory rates[RATES] = {0};
    for (int i = 0; i < RATES; i++)
        for (int night = 0; night <= centre.earlier; night++) {
            const double usual = (i == raised && night == 0 ? 0.4 : 0.2) / (i + 1);
            const double odds = usual / (1 - usual) * exp(centre.drift * draw_normal(random));
            rates[i].nights[night] =
                (NightRate){draw_binomial(random, centre.calls, odds / (1 + odds)), centre.calls};
        }
    const double drift = news_assume_drift(rates, RATES);
    const double bar = news_bar(RATES, 0.005);
    bool news = false;
    for (int i = 0; i < RATES; i++)
        news |= (raised == NONE || i == raised) && fabs(news_weigh(&rates[i], drift).score) > bar;
    return news;
}

static int percent_with_news(Centre centre, int raised) {
    Random random = {1};
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        found += draw_news(&random, centre, raised);
    return 100 * found / TRIALS;
}

TEST(news, steady_nights_seldom_have_any_whatever_their_size) {
    static const Centre CENTRES[] = {{100, 1, 0.1},   {100, 14, 0.1}, {3000, 1, 0.1}, {3000, 14, 0.1},
                                     {3000, 14, 0.3}, {1e6, 1, 0.1},  {1e6, 14, 0.1}, {1e6, 14, 0.3}};
    for (size_t i = 0; i < COUNT_OF(CENTRES); i++)
        CHECK_THAT(percent_with_news(CENTRES[i], NONE) < 2, "centre %zu", i);
    CHECK(percent_with_news((Centre){1e6, 3, 0.3}, NONE) < 4);
    CHECK(percent_with_news((Centre){1e6, 1, 0.3}, NONE) < 10);
}

TEST(news, a_rate_that_doubles_is_found) {
    static const Centre CENTRES[] = {{3000, 14, 0.1}, {1e6, 1, 0.1}, {1e6, 14, 0.1}};
    for (size_t i = 0; i < COUNT_OF(CENTRES); i++)
        CHECK_THAT(percent_with_news(CENTRES[i], 1) >= 90, "centre %zu", i);
    CHECK(percent_with_news((Centre){3000, 1, 0.1}, 1) >= 65);
}

static Departure weigh(RateHistory history) {
    return news_weigh(&history, news_assume_drift(NULL, 0));
}

TEST(news, an_outage_last_week_neither_hides_the_next_nor_makes_a_calm_night_news) {
    RateHistory history = {
        {{300, 2200}, {100, 2000}, {95, 2000}, {1500, 3400}, {0, 0}, {104, 2000}, {99, 2000}, {102, 2000}}};
    CHECK(weigh(history).score > 5);
    history.nights[0] = (NightRate){100, 2000};
    CHECK(weigh(history).score == 0);
    CHECK_NEAR(weigh(history).usual, 0.05, 1e-9);
}

TEST(news, the_bar_is_the_normal_quantile) {
    CHECK_NEAR(news_bar(1, 0.05), 1.95996, 1e-3);
    CHECK_NEAR(news_bar(10, 0.01), 3.29053, 1e-3);
}

TEST(news, rates_of_none_and_all) {
    CHECK(isnan(weigh((RateHistory){{{5, 10}}}).usual));
    CHECK(weigh((RateHistory){{{0, 100}, {0, 100}}}).score == 0);
    CHECK(weigh((RateHistory){{{100, 100}, {100, 100}}}).score == 0);
    CHECK(weigh((RateHistory){{{0, 100}, {100, 100}}}).score < -10);
    CHECK(weigh((RateHistory){{{0, RATE_OF_VOLUME}, {500, RATE_OF_VOLUME}}}).score < -10);
}
