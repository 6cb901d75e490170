#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/summary.h"
#include "job/publish.h"
#include "read/clock.h"

static const Option CANDIDATE = {"input", 0, "OUT.h5", OPTION_PATH | OPTION_REQUIRED,
                                 "a new result, or a dated one to go back to"};
static const Option KEEP = {"keep", 0, "N", 0,
                            "remove the folder's oldest dated results beyond N (default: none)"};
static const Option DATE = {"date", 0, "YYYY-MM-DD", 0, "for its name (default: today)"};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    char today[16];
    struct tm local;
    strftime(today, sizeof today, "%F", localtime_r(&(time_t){time(NULL)}, &local));
    const char *date = arguments_text(arguments, &DATE);
    Publication publication = {arguments_text(arguments, &CANDIDATE), date != NULL ? date : today, 0};
    if (!publish_is_date(str_from(publication.date)) ||
        !turn_time_read(str_from(publication.date), false).dated)
        return FAIL_USAGE(error, "--date cannot be \"%s\"; write it like %s", publication.date, today);
    Buffer name = {0};
    const bool ok = arguments_integer(arguments, &KEEP, 1, INT32_MAX, &publication.keep, error) &&
                    publish_result(&publication, &name, error);
    if (ok) {
        JsonWriter *json = summary_offer();
        json_put_text(json, "latest", buffer_str(&name));
        json_close(json);
        log_info("latest.h5 now leads to %s", buffer_terminated(&name));
    }
    VECTOR_FREE(name);
    return ok;
}

const Command COMMAND_PUBLISH = {
    .signature = {"publish", &CANDIDATE, OPTIONS(&KEEP, &DATE, &OPTION_QUIET)},
    .summary = "Give a result a dated name, and point latest.h5 beside it at that",
    .example = "retag publish results/candidate.h5 --keep 14",
    .run = run,
};
