#include "page/tallies.h"

#include "base/counter.h"
#include "base/random.h"

enum { HOUR_SECONDS = 3600, DAYS_COUNTED = 4096 };

static const size_t NAME_LIMITS[MEASURE_KINDS] = {
    [MEASURE_FLAG] = 100, [MEASURE_TOPIC] = 150, [MEASURE_REASON] = 250};

static Column column_of(const Result *result, MeasureKind kind) {
    return kind == MEASURE_FLAG    ? COLUMN_FLAGS
           : kind == MEASURE_TOPIC ? COLUMN_INTENT
                                   : result_reason_column(result);
}

static const StrVector *names_of(const Result *result, MeasureKind kind) {
    return result_names(&result->header, COLUMNS[column_of(result, kind)].names);
}

/* The commonest stay. Of topics, so do those that the result's account puts first. */
static void add_measures(NightTallies *tallies, const Result *result, MeasureKind kind, const Json *notable) {
    const StrVector *names = names_of(result, kind);
    const CountVector *counts = &result->header.counts[column_of(result, kind)];
    int64_t *merits = NEW_ARRAY(int64_t, names->count);
    memory_copy(merits, counts->items, MIN(counts->count, names->count) * sizeof *merits);
    int64_t merit = INT64_MAX;
    JSON_EACH(topic, notable) {
        const int id =
            dict_find(&result->header.legend.tables[NAMES_INTENTS], json_text(json_member(topic, "name")));
        if (id != NONE)
            merits[id] = merit--;
    }
    int *ranked = counts_rank(merits, names->count);
    const size_t kept = MIN(names->count, NAME_LIMITS[kind]);
    for (size_t i = 0; i < kept; i++)
        VECTOR_PUSH(tallies->measures, (CallMeasure){kind, .name = names->items[ranked[i]]});
    if (kind != MEASURE_FLAG)
        VECTOR_PUSH(tallies->measures, (CallMeasure){kind, .name = STR("")});
    tallies->omitted[kind] = (int)(names->count - kept);
    free(ranked);
    free(merits);
}

static void list_measures(NightTallies *tallies, const Page *page) {
    const Result *tonight = page->results[NEW];
    VECTOR_PUSH(tallies->measures, (CallMeasure){.kind = MEASURE_CALLS});
    VECTOR_PUSH(tallies->measures, (CallMeasure){.kind = MEASURE_FLAGGED});
    add_measures(tallies, tonight, MEASURE_FLAG, NULL);
    if (page->topics != NULL)
        add_measures(tallies, page->topics, MEASURE_TOPIC, json_member(page->findings, "topics"));
    if (tonight->header.topics.size == 0)
        add_measures(tallies, tonight, MEASURE_REASON, NULL);
}

/* Counts one night. */
typedef struct {
    NightTallies *tallies;
    int night;
    NightWalk walk;
    int *measures[MEASURE_KINDS]; /* by 1 + the result's number for a name, or NONE */
    int groups[1 + SPLIT_LIMIT];  /* of the call at hand */
    double start;
    Counter days;
} NightCounter;

/* Flagged calls compare only between nights that had the same flags. */
static void match_names(NightCounter *counter) {
    NightTallies *tallies = counter->tallies;
    size_t flags[2] = {0}; /* that the night lacks, and has */
    for (MeasureKind kind = MEASURE_FLAG; kind < MEASURE_KINDS; kind++) {
        const Result *result = kind == MEASURE_TOPIC ? counter->walk.topics : counter->walk.result;
        const size_t count = 1 + (result != NULL ? names_of(result, kind)->count : 0);
        int *measures = counter->measures[kind] = NEW_ARRAY(int, count);
        for (size_t i = 0; i < count; i++)
            measures[i] = NONE;
        for (int m = 0; result != NULL && (size_t)m < tallies->measures.count; m++) {
            CallMeasure *measure = &tallies->measures.items[m];
            if (measure->kind != kind)
                continue;
            const int id = dict_find(&result->header.legend.tables[COLUMNS[column_of(result, kind)].names],
                                     measure->name);
            if ((measure->known[counter->night] = id != NONE || measure->name.size == 0))
                measures[1 + id] = m;
            flags[id != NONE] += kind == MEASURE_FLAG;
        }
    }
    tallies->measures.items[MEASURE_CALLS].known[counter->night] = true;
    tallies->measures.items[MEASURE_FLAGGED].known[counter->night] =
        flags[0] == 0 && flags[1] > 0 &&
        flags[1] + (size_t)tallies->omitted[MEASURE_FLAG] ==
            names_of(counter->walk.result, MEASURE_FLAG)->count;
}

static void offer(CallPick *picks, int depth, CallPick pick) {
    int place = depth;
    for (; place > 0 && picks[place - 1].lot < pick.lot; place--)
        if (place < depth)
            picks[place] = picks[place - 1];
    if (place < depth)
        picks[place] = pick;
}

static void count(NightCounter *counter, int measure) {
    NightTallies *tallies = counter->tallies;
    if (measure == NONE)
        return;
    const CallPick pick = {random_fork((Random){1}, (uint64_t)counter->walk.index).state | 1,
                           counter->walk.index};
    for (int i = 0; i <= tallies->splits.count; i++) {
        const int group = counter->groups[i];
        tallies_at(tallies, group, counter->night, measure)->count++;
        if (counter->night == 0)
            offer(tallies_picks(tallies, group, measure), tallies_depth(group), pick);
    }
    if (counter->night == 0 && !isnan(counter->start))
        tallies->measures.items[measure].hours[(int64_t)counter->start / HOUR_SECONDS % DAY_HOURS]++;
}

static void count_call(NightCounter *counter) {
    NightTallies *tallies = counter->tallies;
    const NightWalk *walk = &counter->walk;
    const NumberList flags = batch_list(walk->batch, COLUMN_FLAGS, walk->row);
    const NumberList undecided = batch_list(walk->batch, COLUMN_UNDECIDED, walk->row);
    const double seconds = batch_real(walk->batch, COLUMN_CALL_SECONDS, walk->row);
    splits_place(&tallies->splits, walk, counter->groups);
    counter->start = night_walk_start(walk);
    if (!isnan(counter->start)) {
        const int day = (int)(counter->start / (HOUR_SECONDS * DAY_HOURS));
        counter_add(&counter->days, STR_OF(day), 1);
    }
    count(counter, MEASURE_CALLS);
    count(counter, flags.count > 0 ? MEASURE_FLAGGED : NONE);
    count(counter, counter->measures[MEASURE_TOPIC][1 + walk->topic]);
    count(counter,
          counter->measures[MEASURE_REASON]
                           [1 + batch_number(walk->batch, result_reason_column(walk->result), walk->row)]);
    for (int i = 0; i < flags.count; i++)
        count(counter, counter->measures[MEASURE_FLAG][1 + flags.items[i]]);
    for (int i = 0; i <= tallies->splits.count; i++) {
        for (int u = 0; u < undecided.count; u++) {
            const int measure = counter->measures[MEASURE_FLAG][1 + undecided.items[u]];
            if (measure != NONE)
                tallies_at(tallies, counter->groups[i], counter->night, measure)->undecided++;
        }
        GroupTally *group = &tallies->groups[counter->groups[i]];
        group->seconds[counter->night] += seconds > 0 ? seconds : 0;
        group->timed[counter->night] += seconds > 0;
    }
}

/* A day with a few stray calls is no part of the night's name. */
static NightDates find_dates(const Counter *days) {
    NightDates dates = {NONE, NONE, NONE};
    int *ranked = counts_rank(days->counts.items, days->counts.count);
    for (size_t i = 0;
         i < days->counts.count && 10 * days->counts.items[ranked[i]] > days->counts.items[ranked[0]]; i++) {
        int day = 0;
        memcpy(&day, dict_key(&days->keys, ranked[i]).data, sizeof day);
        dates = i == 0 ? (NightDates){day, day, day}
                       : (NightDates){MIN(dates.first, day), MAX(dates.last, day), dates.busiest};
    }
    free(ranked);
    return dates;
}

static bool count_night(NightTallies *tallies, int night, NightWalk walk, Error *error) {
    NightCounter counter = {tallies, night, walk, .days.limit = DAYS_COUNTED};
    match_names(&counter);
    while (night_walk_next(&counter.walk, error))
        count_call(&counter);
    tallies->dates[night] = find_dates(&counter.days);
    for (MeasureKind kind = 0; kind < MEASURE_KINDS; kind++)
        free(counter.measures[kind]);
    counter_free(&counter.days);
    return !counter.walk.failed;
}

/* Its result is NULL on failure. */
static NightWalk open_night(const Night *night, Error *error) {
    return (NightWalk){result_reopen(night->path, night->checksum, error), .fresh = &night->fresh};
}

static bool choose_splits(NightTallies *tallies, const Page *page, Error *error) {
    const bool may_quote = tallies->nights.count > 1 && tallies->nights.list[1].may_quote;
    NightWalk before = may_quote ? open_night(&tallies->nights.list[1], error) : (NightWalk){0};
    NightWalk tonight = tallies_walk_tonight(tallies, page);
    tonight.topics = NULL;
    const bool ok =
        (!may_quote || before.result != NULL) &&
        splits_choose(&tallies->splits, page->split_columns, tonight, may_quote ? &before : NULL, error);
    result_close(before.result);
    return ok;
}

bool tallies_make(NightTallies *tallies, const Page *page, Error *error) {
    if (!nights_find(&tallies->nights, page->results[NEW], page->result_path, &page->earlier, error) ||
        !choose_splits(tallies, page, error))
        return false;
    list_measures(tallies, page);
    tallies->groups = NEW_ARRAY(GroupTally, tallies->splits.groups);
    for (int group = 0; group < tallies->splits.groups; group++) {
        tallies->groups[group].counts =
            NEW_ARRAY(MeasureCount, tallies->measures.count * (size_t)tallies->nights.count);
        tallies->groups[group].picks =
            NEW_ARRAY(CallPick, tallies->measures.count * (size_t)tallies_depth(group));
    }
    bool ok = count_night(tallies, 0, tallies_walk_tonight(tallies, page), error);
    for (int night = 1; ok && night < tallies->nights.count; night++) {
        const NightWalk walk = open_night(&tallies->nights.list[night], error);
        ok = walk.result != NULL && count_night(tallies, night, walk, error);
        result_close(walk.result);
    }
    return ok;
}

void tallies_free(NightTallies *tallies) {
    for (int group = 0; tallies->groups != NULL && group < tallies->splits.groups; group++) {
        free(tallies->groups[group].counts);
        free(tallies->groups[group].picks);
    }
    free(tallies->groups);
    VECTOR_FREE(tallies->measures);
    splits_free(&tallies->splits);
    nights_free(&tallies->nights);
}
