#include "page/brief.h"

#include "base/counter.h"
#include "base/file.h"
#include "page/put.h"
#include "page/samples.h"
#include "page/verdicts.h"

enum { NOTES_BYTES = 600, FIRST_PICKS = 3, CELL_BYTES = 50, NIGHT_BYTES = 8 };

typedef struct {
    JsonWriter *json;
    const Page *page;
    NightTallies tallies;
    TallyJudge judge;
    WantedCalls wanted;
} BriefWriter;

bool page_has_brief(const Page *page) {
    return page->results[NEW] != NULL && (result_has_calls(page->results[NEW]) || page->earlier.count > 0 ||
                                          page->topics != NULL || page->split_columns->count > 0);
}

/* As every list by night, the oldest first. */
static void write_nights(JsonWriter *json, const NightTallies *tallies) {
    json_open(json, "nights", JSON_ARRAY);
    for (int night = tallies->nights.count - 1; night >= 0; night--) {
        const NightDates *dates = &tallies->dates[night];
        json_open(json, NULL, JSON_OBJECT);
        page_put_name(json, "name", str_from(path_name(tallies->nights.list[night].path)));
        if (dates->busiest != NONE) {
            json_put_integer(json, "day", dates->busiest);
            json_put_integer(json, "first", dates->first);
            json_put_integer(json, "last", dates->last);
        }
        json_close(json);
    }
    json_close(json);
}

static bool has_note_room(const JsonWriter *json, size_t start) {
    return json->out->count - start < NOTES_BYTES;
}

/* What follows "flag NAME:" in the rules. */
static void write_conditions(JsonWriter *json, const ResultHeader *header, Str flag) {
    const size_t start = json->out->count;
    json_open(json, "conditions", JSON_ARRAY);
    for (size_t file = 0; file < header->rule_file_contents.count; file++)
        for (Str rest = header->rule_file_contents.items[file], line, word;
             str_next_piece(&rest, '\n', &line);) {
            if (!str_next_word(&line, &word) || !str_is(word, "flag"))
                continue;
            const size_t colon = str_find(line, ':');
            if (colon < line.size && str_equal(str_trim(str_slice(line, 0, colon)), flag) &&
                has_note_room(json, start))
                page_put_name(json, NULL, str_trim(str_after(line, colon + 1)));
        }
    json_close(json);
}

static void put_number(JsonWriter *json, const char *key, const Json *value) {
    double number = 0;
    json_put_real(json, key, str_to_number(json_text(value), &number) ? number : (double)NAN);
}

/* Only the last of a long history. */
static const Json *last_nights(const Json *list) {
    const Json *first = json_first(list);
    int count = 0;
    JSON_EACH(item, list)
        if (++count >= NIGHT_LIMIT)
            first = first->next;
    return first;
}

static void write_topic(JsonWriter *json, const Json *topic) {
    const size_t start = json->out->count;
    json_open(json, "phrases", JSON_ARRAY);
    JSON_EACH(phrase, json_member(topic, "phrases"))
        if (has_note_room(json, start))
            page_put_name(json, NULL, phrase->text);
    json_close(json);
    if (json_member(topic, "trend") == NULL)
        return;
    page_put_name(json, "trend", json_text(json_member(topic, "trend")));
    put_number(json, "usual", json_member(topic, "earlier_share"));
    json_open(json, "history", JSON_ARRAY);
    for (const Json *share = last_nights(json_member(topic, "history")); share != NULL; share = share->next)
        put_number(json, NULL, share);
    json_close(json);
}

static void write_measures(const BriefWriter *brief) {
    static const char *const KINDS[] = {"calls", "flagged", "flag", "topic", "reason"};
    JsonWriter *json = brief->json;
    const size_t reserve = page_room(json) * 3 / 4;
    json_open(json, "measures", JSON_ARRAY);
    for (size_t m = 0; m < brief->tallies.measures.count; m++) {
        const CallMeasure *measure = &brief->tallies.measures.items[m];
        json_open(json, NULL, JSON_OBJECT);
        json_put_text(json, "kind", str_from(KINDS[measure->kind]));
        page_put_name(json, "name", measure->name);
        json_open(json, "hours", JSON_ARRAY);
        for (int hour = 0; hour < DAY_HOURS; hour++)
            json_put_integer(json, NULL, measure->hours[hour]);
        json_close(json);
        if (measure->kind == MEASURE_FLAG && page_room(json) > reserve)
            write_conditions(json, &brief->page->results[NEW]->header, measure->name);
        JSON_EACH(topic, json_member(brief->page->findings, "topics"))
            if (measure->kind == MEASURE_TOPIC && page_room(json) > reserve &&
                str_equal(json_text(json_member(topic, "name")), measure->name)) {
                write_topic(json, topic);
                break;
            }
        json_close(json);
    }
    json_close(json);
    json_open(json, "omitted", JSON_OBJECT);
    for (MeasureKind kind = MEASURE_FLAG; kind < MEASURE_KINDS; kind++)
        json_put_integer(json, KINDS[kind], brief->tallies.omitted[kind]);
    json_close(json);
    json_open(json, "topics_against", JSON_ARRAY);
    for (const Json *path = last_nights(json_member(brief->page->findings, "against")); path != NULL;
         path = path->next) {
        char *name = str_copy(path->text);
        page_put_name(json, NULL, str_from(path_name(name)));
        free(name);
    }
    json_close(json);
}

/* A measure in a group. `nights` says how many to give, up to tonight. */
static void write_cell(BriefWriter *brief, const ColumnSplit *split, int group, int measure, int nights) {
    JsonWriter *json = brief->json;
    const TallyVerdict verdict = judge_measure(&brief->judge, split, group, measure);
    const MeasureKind kind = brief->tallies.measures.items[measure].kind;
    json_open(json, NULL, JSON_OBJECT);
    json_put_integer(json, "measure", measure);
    for (int of = 0; of <= (kind == MEASURE_FLAG); of++) {
        json_open(json, of ? "of" : "counts", JSON_ARRAY);
        for (int night = kind == MEASURE_TOPIC ? 0 : nights - 1; night >= 0; night--) {
            const NightRate rate = judge_rate(&brief->judge, split, group, night, measure);
            json_put_fixed(json, NULL,
                           rate.of == 0 && night > 0 ? (double)NAN
                           : of                      ? rate.of
                                                     : rate.count,
                           0);
        }
        json_close(json);
    }
    if (!isnan(verdict.usual))
        json_put_real(json, "usual", verdict.usual);
    if (verdict.news != 0)
        json_put_fixed(json, "news", verdict.news, 1);
    if (verdict.apart != 0)
        json_put_fixed(json, "apart", verdict.apart, 1);
    json_close(json);
    for (int i = 0; i < FIRST_PICKS && (verdict.news != 0 || verdict.apart != 0); i++)
        wanted_add(&brief->wanted, tallies_picks(&brief->tallies, group, measure)[i]);
}

static bool is_shown(const NightTallies *tallies, int group, int measure) {
    const CallMeasure *about = &tallies->measures.items[measure];
    bool occurs = about->kind <= MEASURE_FLAG;
    for (int night = 0; night < tallies->nights.count; night++)
        occurs = occurs || tallies_at(tallies, group, night, measure)->count > 0;
    return about->known[0] &&
           (occurs || (group == GROUP_OF_ALL && about->kind == MEASURE_TOPIC && about->name.size > 0));
}

/* The calls first, then what stands out, the flags, and the commonest. The caller frees it. */
static int *rank_cells(const BriefWriter *brief, const ColumnSplit *split, int group, size_t *count) {
    const NightTallies *tallies = &brief->tallies;
    int64_t *merits = NEW_ARRAY(int64_t, tallies->measures.count);
    for (int m = 0; (size_t)m < tallies->measures.count; m++) {
        if (!is_shown(tallies, group, m))
            continue;
        const TallyVerdict verdict = judge_measure(&brief->judge, split, group, m);
        const int64_t tier = m <= MEASURE_FLAGGED ? 3
                             : verdict.news != 0 || verdict.apart != 0
                                 ? 2
                                 : tallies->measures.items[m].kind == MEASURE_FLAG;
        merits[m] = (tier << 32) + 1 + (int64_t)verdict.tonight.count;
        ++*count;
    }
    int *ranked = counts_rank(merits, tallies->measures.count);
    free(merits);
    return ranked;
}

/* To keep within about so many bytes it gives up the earlier nights' counts, and then the rarest measures. */
static void write_group(BriefWriter *brief, const ColumnSplit *split, int group, size_t bytes) {
    JsonWriter *json = brief->json;
    const GroupTally *tally = &brief->tallies.groups[group];
    const size_t end = json->out->count + bytes;
    size_t count = 0;
    int *ranked = rank_cells(brief, split, group, &count);
    const int all = brief->tallies.nights.count;
    const int nights = count * (CELL_BYTES + NIGHT_BYTES * (size_t)all) < bytes ? all : 1;
    json_put_integer(json, "group", group);
    json_open(json, "seconds", JSON_ARRAY);
    for (int night = nights - 1; night >= 0; night--)
        json_put_real(json, NULL,
                      tally->timed[night] > 0 ? tally->seconds[night] / (double)tally->timed[night]
                                              : (double)NAN);
    json_close(json);
    json_open(json, "cells", JSON_ARRAY);
    size_t written = 0;
    for (; written < count && (written == 0 || json->out->count < end); written++)
        write_cell(brief, split, group, ranked[written], nights);
    json_close(json);
    json_put_integer(json, "cut", (int64_t)(count - written));
    free(ranked);
}

static bool has_calls(const NightTallies *tallies, int group) {
    return tallies_at(tallies, group, 0, MEASURE_CALLS)->count > 0 ||
           (tallies->nights.count > 1 && tallies_at(tallies, group, 1, MEASURE_CALLS)->count > 0);
}

static void write_splits(BriefWriter *brief) {
    JsonWriter *json = brief->json;
    const ColumnSplits *splits = &brief->tallies.splits;
    const size_t reserve = page_room(json) * 3 / 5; /* for the samples */
    json_open(json, "splits", JSON_ARRAY);
    for (const ColumnSplit *split = splits->list; split < splits->list + splits->count; split++) {
        const Range groups = split_groups(split);
        json_open(json, NULL, JSON_OBJECT);
        page_put_name(json, "column", split->column);
        json_open(json, "groups", JSON_ARRAY);
        for (int group = groups.start; group < groups.end && page_room(json) > reserve / 2; group++) {
            if (!has_calls(&brief->tallies, group))
                continue;
            const size_t room = page_room(json) - MIN(reserve, page_room(json));
            const size_t shares =
                (size_t)(splits->list + splits->count - split) * (size_t)(groups.end - group);
            json_open(json, NULL, JSON_OBJECT);
            if (group < groups.end - 1)
                page_put_name(json, "value", dict_key(&split->values, group - groups.start));
            write_group(brief, split, group, room / shares);
            json_close(json);
        }
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

/* The picks at that depth, for every measure of those groups. */
static void want(BriefWriter *brief, Range groups, int depth) {
    for (int measure = 0; (size_t)measure < brief->tallies.measures.count; measure++)
        for (int group = groups.start; group < groups.end; group++)
            if (depth < tallies_depth(group))
                wanted_add(&brief->wanted, tallies_picks(&brief->tallies, group, measure)[depth]);
}

static void write_context(const BriefWriter *brief) {
    JsonWriter *json = brief->json;
    const Result *result = brief->page->results[NEW];
    const Nights *nights = &brief->tallies.nights;
    const int64_t rows = result_header_rows(&result->header);
    json_put_text(
        json, "unit",
        rows == 0 || (result_has_calls(result) && (result->call_count < rows || result->header.has_turns))
            ? STR("call")
            : STR("row"));
    json_put_integer(json, "held",
                     result_has_calls(result) ? result->call_count
                                              : result->header.status_counts[ROW_LABELLED]);
    json_put_integer(json, "repeats", nights->repeats);
    json_put_integer(json, "unlike", nights->unlike);
    json_put_text_or_null(json, "changed", str_from(nights->changed));
    json_put_integer(json, "same_weekday", brief->judge.same_weekday);
    write_nights(json, &brief->tallies);
}

static bool write_brief(BriefWriter *brief, Error *error) {
    JsonWriter *json = brief->json;
    const Range all = {GROUP_OF_ALL, GROUP_OF_ALL + 1};
    brief->judge = judge_make(&brief->tallies);
    want(brief, all, 0);
    brief->wanted.needed = brief->wanted.list.count;
    json_open(json, "brief", JSON_OBJECT);
    write_context(brief);
    write_measures(brief);
    json_open(json, "all", JSON_OBJECT);
    write_group(brief, NULL, GROUP_OF_ALL, page_room(json) / 2);
    json_close(json);
    for (int depth = 1; depth < FIRST_PICKS; depth++)
        want(brief, all, depth);
    write_splits(brief);
    for (int depth = 0; FIRST_PICKS + depth < PICKS_OF_ALL; depth++) {
        want(brief, all, FIRST_PICKS + depth);
        want(brief, (Range){all.end, brief->tallies.splits.groups}, depth);
    }
    const bool ok = samples_write(json, &brief->wanted, &brief->tallies, brief->page, error);
    json_close(json);
    return ok;
}

bool brief_write(JsonWriter *json, const Page *page, Error *error) {
    BriefWriter brief = {json, .page = page};
    const bool ok = tallies_make(&brief.tallies, page, error) && write_brief(&brief, error);
    tallies_free(&brief.tallies);
    wanted_free(&brief.wanted);
    return ok;
}
