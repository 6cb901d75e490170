#include "topics/findings.h"

#include <inttypes.h>

#include "base/counter.h"
#include "base/log.h"

enum { EXAMPLE_CHARACTERS = 400, EXAMPLES_IN_TEXT = 3 };

static bool has_trends(const TopicFindings *findings) {
    return findings->sample->totals[PERIOD_EARLIER] > 0;
}

static double share_of(const TopicFindings *findings, const Topic *topic, Period period) {
    return (double)topic->counts[period] / findings->sample->totals[period];
}

int64_t findings_strays(const TopicFindings *findings) {
    int64_t rows = findings->rows;
    for (int t = 0; t < topic_count(findings->topics); t++)
        rows -= findings->topic_rows[t];
    return rows;
}

/* Those with a trend keep their places at the front, and the rest go by size. The caller frees it. */
static int *order_topics(const TopicFindings *findings) {
    const int count = topic_count(findings->topics);
    int64_t *keys = NEW_ARRAY(int64_t, count + 1);
    for (int t = 0; t < count; t++)
        keys[t] = findings->topics->list.items[t].trend != TREND_STEADY ? INT64_MAX
                  : findings->calls > 0                                 ? findings->topic_calls[t]
                                                                        : findings->topic_rows[t];
    int *order = counts_rank(keys, (size_t)count);
    free(keys);
    return order;
}

static void put_texts(JsonWriter *json, const char *key, const StrVector *texts,
                      void (*put)(JsonWriter *, const char *, Str)) {
    json_open(json, key, JSON_ARRAY);
    for (size_t i = 0; i < texts->count; i++)
        put(json, NULL, texts->items[i]);
    json_close(json);
}

static void put_history(JsonWriter *json, const TopicFindings *findings, int topic) {
    const TopicSample *sample = findings->sample;
    int *own = NEW_ARRAY(int, findings->against->count);
    int *all = NEW_ARRAY(int, findings->against->count);
    for (size_t i = 0; i < sample->earlier.count; i++) {
        all[sample->earlier.items[i].source]++;
        own[sample->earlier.items[i].source] +=
            findings->topics->of.items[sample->earlier.items[i].specimen] == topic;
    }
    json_open(json, "history", JSON_ARRAY);
    for (size_t source = 0; source < findings->against->count; source++)
        json_put_real(json, NULL, all[source] > 0 ? (double)own[source] / all[source] : (double)NAN);
    json_close(json);
    free(all);
    free(own);
}

static void put_findings(JsonWriter *json, const TopicFindings *findings, const int *order) {
    json->text_limit = EXAMPLE_CHARACTERS;
    json_put_integer(json, "rows", findings->rows);
    json_put_integer(json, "calls", findings->calls);
    json_put_integer(json, "strays", findings_strays(findings));
    if (has_trends(findings))
        put_texts(json, "against", findings->against, json_put_whole_text);
    json_open(json, "topics", JSON_ARRAY);
    for (int i = 0; i < topic_count(findings->topics); i++) {
        const Topic *topic = &findings->topics->list.items[order[i]];
        json_open(json, NULL, JSON_OBJECT);
        json_put_whole_text(json, "name", topic->name);
        json_put_integer(json, "rows", findings->topic_rows[order[i]]);
        json_put_integer(json, "calls", findings->topic_calls[order[i]]);
        json_put_real(json, "share", share_of(findings, topic, PERIOD_PRESENT));
        if (has_trends(findings)) {
            json_put_text(json, "trend", str_from(trend_name(topic->trend)));
            json_put_real(json, "earlier_share", share_of(findings, topic, PERIOD_EARLIER));
            put_history(json, findings, order[i]);
        }
        put_texts(json, "phrases", &topic->phrases, json_put_text);
        put_texts(json, "examples", &topic->examples, json_put_text);
        json_close(json);
    }
    json_close(json);
}

static void say_topic(Sheet *sheet, const TopicFindings *findings, int number) {
    const Topic *topic = &findings->topics->list.items[number];
    const bool of_calls = findings->calls > 0;
    const int64_t size = (of_calls ? findings->topic_calls : findings->topic_rows)[number];
    const bool changed = topic->trend != TREND_STEADY;
    sheet_say(sheet, "\n%s: %" PRId64 " %s%s, %.1f%%", sheet_paint(sheet, topic->name, STYLE_TITLE), size,
              of_calls ? "call" : "row", plural(size), 100 * share_of(findings, topic, PERIOD_PRESENT));
    if (has_trends(findings))
        sheet_say(
            sheet, ", was %.1f%%, %s", 100 * share_of(findings, topic, PERIOD_EARLIER),
            sheet_paint(sheet, str_from(trend_name(topic->trend)), changed ? STYLE_ALERT : STYLE_PLAIN));
    for (size_t i = 0; i < topic->phrases.count; i++)
        sheet_say(sheet, "%s%s", i > 0 ? ", " : "\n  ", sheet_show(sheet, topic->phrases.items[i]));
    sheet_say(sheet, "\n");
    for (size_t i = 0; i < MIN(topic->examples.count, changed ? EXAMPLES_IN_TEXT : 1); i++)
        sheet_say(sheet, "  > %s\n", sheet_show(sheet, topic->examples.items[i]));
}

static void say_findings(Sheet *sheet, const TopicFindings *findings, const int *order) {
    const int count = topic_count(findings->topics);
    const int64_t strays = findings_strays(findings);
    sheet_say(sheet, "%d topic%s in %" PRId64 " row%s", count, plural(count), findings->rows,
              plural(findings->rows));
    if (findings->calls > 0)
        sheet_say(sheet, " of %" PRId64 " call%s", findings->calls, plural(findings->calls));
    sheet_say(sheet, "; %" PRId64 " row%s in none.\n", strays, plural(strays));
    int trends[TREND_STEADY + 1] = {0};
    for (int t = 0; t < count; t++)
        trends[findings->topics->list.items[t].trend]++;
    for (Trend trend = 0; has_trends(findings) && trend <= TREND_STEADY; trend++)
        sheet_say(sheet, "%d %s%s", trends[trend], trend_name(trend), trend < TREND_STEADY ? ", " : ".\n");
    for (int i = 0; i < count; i++)
        say_topic(sheet, findings, order[i]);
}

void findings_write(Sheet *sheet, const TopicFindings *findings) {
    int *order = order_topics(findings);
    if (sheet->json)
        put_findings(sheet_writer(sheet), findings, order);
    else
        say_findings(sheet, findings, order);
    free(order);
}
