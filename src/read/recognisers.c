#include "read/recognisers.h"

#include "read/durations.h"
#include "read/fields.h"

#define NO_TURNS .words = ""
#define TRANSCRIBE                                                                                          \
    .name = "Amazon Transcribe", .call = "jobName", .speaker = "speaker_label", .channel = "channel_label", \
    .start = "start_time", .end = "end_time"
#define CONNECT                                                                                             \
    .list = "Transcript", .call = "JobName CustomerMetadata.ContactId ContactId", .roster = "Participants", \
    .member = "ParticipantId", .text = "Content", .speaker = "ParticipantRole"
#define GOOGLE                                                                                \
    .name = "Google Speech-to-Text", .list = "results response.results speechTranscriptions", \
    .item_marks = "alternatives|resultEndTime|resultEndOffset", .best = "alternatives.0",     \
    .channel = "channelTag", .counts_from_one = true
#define DEEPGRAM                                                                                   \
    .name = "Deepgram", .call = "metadata.request_id", .speaker = "speaker", .channel = "channel", \
    .start = "start", .end = "end"
#define ASSEMBLYAI                                                                            \
    .name = "AssemblyAI", .call = "id", .text = "text", .speaker = "speaker words.0.speaker", \
    .channel = "channel", .start = "start", .end = "end", .units_a_second = 1000
#define WHISPER .name = "Whisper", .kept = "*", .speaker = "speaker", .start = "start", .end = "end"
/* An object that has a start, a speaker or a label is a turn itself. */
#define WORDS_ONLY                                                                                       \
    "words.0.start|words.1.start|words.0.start_time !start|start_time|speaker|intent|label|slots|spans " \
    "!turns|segments.0|utterances.0"
#define TIMED_WORDS                                                                            \
    .name = "timed words", .kept = "*", .words = "words", .text = "punctuated_word word text", \
    .speaker = "speaker speaker_id", .channel = "channel", .start = "start start_time",        \
    .end = "end end_time", .is_common = true

const Recogniser RECOGNISERS[] = {
    {.name = "Amazon Call Analytics or Contact Lens",
     CONNECT,
     .item_marks = "Content BeginOffsetMillis",
     .start = "BeginOffsetMillis",
     .end = "EndOffsetMillis",
     .units_a_second = 1000},
    {.name = "Amazon Connect chat",
     CONNECT,
     .kept = "*",
     .item_marks = "AbsoluteTime ParticipantId|ParticipantRole|ContentType",
     .skipped = "Type=EVENT|Type=ATTACHMENT",
     .start = "AbsoluteTime"},
    {.name = "Amazon Contact Lens, live",
     .list = "Segments",
     .call = "ContactId",
     .item_marks =
         "Transcript.Content|Utterance.PartialContent|Categories.MatchedCategories|PostContactSummary|"
         "Event.EventType|Attachments.Attachments",
     .skipped = "!Transcript",
     .best = "Transcript",
     .text = "Content",
     .speaker = "Transcript.ParticipantRole Transcript.ParticipantId",
     .start = "Transcript.BeginOffsetMillis Transcript.Time.AbsoluteTime",
     .end = "Transcript.EndOffsetMillis",
     .units_a_second = 1000},
    {.name = "Amazon Contact Lens, live", .marks = "ContactId Channel EventType", NO_TURNS},
    {.name = "Amazon Call Analytics, live",
     .marks = "UtteranceEvent.Transcript",
     .call = "metadata.callId",
     .skipped = "UtteranceEvent.IsPartial=true",
     .best = "UtteranceEvent",
     .text = "Transcript",
     .speaker = "UtteranceEvent.ParticipantRole",
     .start = "UtteranceEvent.BeginOffsetMillis",
     .end = "UtteranceEvent.EndOffsetMillis",
     .units_a_second = 1000,
     .is_piece = true},
    {.name = "Amazon Transcribe, live",
     .marks = "Transcript.Results|TranscriptEvent",
     .list = "Transcript.Results TranscriptEvent.Transcript.Results",
     .item_marks = "IsPartial",
     .skipped = "IsPartial=true",
     .best = "Alternatives.0",
     .text = "Transcript",
     .speaker = "Alternatives.0.Items.0.Speaker",
     .channel = "ChannelId",
     .start = "StartTime",
     .end = "EndTime",
     .is_piece = true},
    {.name = "Amazon Post Call Analytics",
     .list = "SpeechSegments",
     .item_marks = "DisplayText SegmentStartTime",
     .spellings = "OriginalText",
     .text = "DisplayText",
     .speaker = "SegmentSpeaker",
     .start = "SegmentStartTime",
     .end = "SegmentEndTime"},
    {TRANSCRIBE, .list = "results.audio_segments", .item_marks = "transcript start_time",
     .text = "transcript", .ids_count = true},
    {TRANSCRIBE, .list = "results.channel_labels.channels", .item_marks = "items", .words = "items",
     .text = "alternatives.0.content"},
    {TRANSCRIBE, .marks = "results.transcripts", .words = "results.items",
     .spells = "results.speaker_labels.segments", .text = "alternatives.0.content"},

    {.name = "Speechmatics",
     .marks = "results.0.type results.0.start_time results.0.alternatives.0.content",
     .call = "job.id",
     .words = "results",
     .text = "alternatives.0.content",
     .speaker = "alternatives.0.speaker",
     .channel = "channel",
     .start = "start_time",
     .end = "end_time"},
    {.name = "Speechmatics", .marks = "job.id results !results.0", NO_TURNS},
    {.name = "Rev",
     .list = "monologues",
     .item_marks = "elements",
     .words = "elements",
     .text = "value",
     .speaker = "speaker",
     .start = "ts",
     .end = "end_ts"},
    {.name = "IBM Watson",
     .list = "results",
     .spells = "speaker_labels",
     .item_marks = "alternatives.0.timestamps",
     .best = "alternatives.0",
     .words = "timestamps",
     .text = "0",
     .speaker = "speaker",
     .start = "from 1",
     .end = "2"},

    {GOOGLE, .marks = "results.0.isFinal|results.0.stability", .skipped = "!isFinal=true",
     .text = "transcript", .start = "alternatives.0.words.0.startTime alternatives.0.words.0.startOffset",
     .end = "resultEndTime resultEndOffset", .is_piece = true},
    {GOOGLE, .words = "words", .sentence = "transcript", .text = "word", .speaker = "speakerLabel speakerTag",
     .start = "startTime startOffset", .end = "endTime endOffset", .needs_speakers = true},
    {GOOGLE, .kept = "*", .text = "transcript",
     .start = "alternatives.0.words.0.startTime alternatives.0.words.0.startOffset",
     .end = "resultEndTime resultEndOffset", .items_abut = true},
    /* Silence has no list at all. */
    {.name = "Google Speech-to-Text",
     .marks = "totalBilledTime|response.totalBilledTime|metadata.totalBilledDuration",
     NO_TURNS},
    {.name = "Google Conversational Insights",
     .list = "transcript.transcriptSegments",
     .call = "name",
     .item_marks = "text channelTag|segmentParticipant",
     .text = "text",
     .speaker = "segmentParticipant.role",
     .channel = "channelTag",
     .start = "words.0.startOffset messageTime",
     .end = "words.-1.endOffset"},
    {.name = "Google Conversational Insights",
     .list = "entries",
     .kept = "*",
     .item_marks = "text start_timestamp_usec",
     .text = "text",
     .speaker = "role user_id",
     .start = "start_timestamp_usec",
     .units_a_second = 1e6},

    {.name = "Azure batch transcription",
     .list = "recognizedPhrases",
     .kept = "source",
     .best = "nBest.0",
     .spellings = "lexical itn maskedITN display",
     .text = "display lexical",
     .speaker = "speaker nBest.0.speaker",
     .channel = "channel",
     .start = "offsetInTicks offset",
     .length = "durationInTicks duration",
     .units_a_second = 1e7},
    {.name = "Azure batch transcription", .marks = "combinedRecognizedPhrases durationInTicks", NO_TURNS},
    {.name = "Azure fast transcription",
     .marks = "combinedPhrases",
     .list = "phrases",
     .text = "text",
     .speaker = "speaker",
     .channel = "channel",
     .start = "offsetMilliseconds offset",
     .length = "durationMilliseconds duration",
     .units_a_second = 1000},
    {.name = "Azure Speech",
     .marks = "RecognitionStatus Offset Duration",
     .best = "NBest.0",
     .spellings = "Lexical ITN MaskedITN Display",
     .text = "DisplayText Display Lexical",
     .speaker = "SpeakerId",
     .channel = "Channel ChannelNumber",
     .start = "Offset",
     .length = "Duration",
     .units_a_second = 1e7,
     .is_piece = true},

    {DEEPGRAM, .marks = "results.channels|metadata.request_id", .list = "results.utterances",
     .text = "transcript"},
    {DEEPGRAM, .list = "results.channels", .item_marks = "alternatives", .best = "alternatives.0",
     .words = "words", .sentence = "transcript", .text = "punctuated_word word", .lists_channels = true},
    {.name = "Deepgram, live",
     .marks = "channel.alternatives start duration",
     .call = "metadata.request_id",
     .skipped = "is_final=false",
     .best = "channel.alternatives.0",
     .text = "transcript",
     .speaker = "channel.alternatives.0.words.0.speaker",
     .channel = "channel_index.0",
     .start = "start",
     .length = "duration",
     .is_piece = true},
    {.name = "Deepgram, live",
     .marks = "type=TurnInfo event",
     .call = "request_id",
     .skipped = "!event=EndOfTurn",
     .text = "transcript",
     .start = "audio_window_start",
     .end = "audio_window_end",
     .is_piece = true},
    {.name = "Deepgram, live",
     .marks = "type=Connected|type=Metadata|type=UtteranceEnd|type=SpeechStarted request_id|channel",
     NO_TURNS},

    {ASSEMBLYAI, .marks = "text words|audio_url|status=completed", .list = "utterances",
     .item_marks = "text start"},
    {ASSEMBLYAI, .marks = "id text status=completed", .words = "words"},
    {ASSEMBLYAI, .marks = "id audio_duration", .list = "sentences paragraphs", .item_marks = "text start"},
    {.name = "AssemblyAI",
     .marks = "audio_url status=error|status=queued|status=processing",
     .is_unfinished = true},
    {.name = "AssemblyAI, live",
     .marks = "message_type=FinalTranscript|message_type=PartialTranscript",
     .skipped = "message_type=PartialTranscript|text=",
     .text = "text",
     .start = "audio_start",
     .end = "audio_end",
     .units_a_second = 1000,
     .is_piece = true},
    {.name = "AssemblyAI, live",
     .marks = "type=Turn end_of_turn",
     .skipped = "end_of_turn=false|transcript=",
     .polished = "turn_is_formatted",
     .spellings = "utterance",
     .text = "transcript",
     .speaker = "speaker_label",
     .start = "words.0.start",
     .end = "words.-1.end",
     .units_a_second = 1000,
     .is_piece = true},
    {.name = "AssemblyAI, live",
     .marks = "message_type=SessionBegins|message_type=SessionInformation|message_type=SessionTerminated",
     NO_TURNS},
    {.name = "AssemblyAI, live",
     .marks = "type=Begin|type=Termination expires_at|audio_duration_seconds",
     NO_TURNS},

    {WHISPER, .marks = "text|language|word_segments", .list = "segments", .item_marks = "text start",
     .text = "text", .ids_count = true, .is_common = true},
    {WHISPER, .list = "segments", .item_marks = "text start avg_logprob|seek|words", .text = "text",
     .is_common = true},
    {WHISPER, .marks = "text duration language task", .words = "words", .sentence = "text", .text = "word"},
    {.name = "Whisper segments",
     .marks = "start end text avg_logprob|no_speech_prob|seek",
     .text = "text",
     .speaker = "speaker",
     .start = "start",
     .end = "end",
     .is_piece = true,
     .is_common = true},
    {.name = "whisper.cpp",
     .list = "transcription",
     .call = "call_id",
     .item_marks = "text offsets.from|timestamps.from",
     .text = "text",
     .speaker = "speaker",
     .start = "offsets.from timestamps.from",
     .end = "offsets.to timestamps.to",
     .units_a_second = 1000,
     .ids_count = true,
     .may_be_words = true},
    {.name = "Whisper in Transformers",
     .list = "speakers",
     .kept = "*",
     .item_marks = "text timestamp.1",
     .text = "text",
     .speaker = "speaker",
     .start = "timestamp.0",
     .end = "timestamp.1"},
    {.name = "Whisper in Transformers",
     .marks = "text",
     .list = "chunks",
     .kept = "*",
     .item_marks = "text timestamp.1",
     .text = "text",
     .speaker = "speaker",
     .start = "timestamp.0",
     .end = "timestamp.1",
     .may_be_words = true},

    {.name = "Microsoft Teams",
     .list = "entries",
     .kept = "*",
     .item_marks = "text speakerDisplayName startOffset",
     .text = "text",
     .speaker = "speakerDisplayName",
     .start = "startOffset",
     .end = "endOffset"},
    {.name = "Microsoft Teams", .marks = "type=Transcript entries !entries.0", NO_TURNS},
    {.name = "Zoom Phone",
     .list = "timeline",
     .call = "recording_id",
     .item_marks = "text ts",
     .spellings = "raw_text",
     .text = "text",
     .speaker = "username users.0.username",
     .start = "ts",
     .end = "end_ts"},
    {.name = "Zoom Phone", .marks = "type=zoom_transcript !timeline.0", NO_TURNS},

    {TIMED_WORDS, .marks = WORDS_ONLY " words.0.speaker|words.0.speaker_id|words.0.channel"},
    {TIMED_WORDS, .marks = WORDS_ONLY, .sentence = "text", .fills_file = true},
    {0},
};

_Static_assert(COUNT_OF(RECOGNISERS) <= 64, "a row is a bit");

/* Whether the object has the first name of one of the paths. */
static bool starts_any(const Json *object, Str paths, char separator) {
    for (Str path; str_next_piece(&paths, separator, &path);) {
        path = str_slice(path, 0, str_find(path, '='));
        if (field_find(object, str_slice(path, 0, str_find(path, '.'))) != NULL)
            return true;
    }
    return false;
}

static bool could_fit(const Recogniser *tool, const Json *object) {
    for (Str rest = str_from(tool->marks), condition; str_next_word(&rest, &condition);)
        if (condition.data[0] != '!' && !starts_any(object, condition, '|'))
            return false;
    return tool->list == NULL || starts_any(object, str_from(tool->list), ' ');
}

uint64_t recognisers_recall(RecogniserMemo *memo, const Json *object) {
    uint64_t names = 1;
    JSON_EACH_MEMBER(member, object)
        names = str_hash(member->key, names);
    const size_t slot = names % COUNT_OF(memo->known);
    if (memo->known[slot].names != names) {
        memo->known[slot].names = names;
        memo->known[slot].rows = 0;
        for (size_t row = 0; RECOGNISERS[row].name != NULL; row++)
            memo->known[slot].rows |= (uint64_t)could_fit(&RECOGNISERS[row], object) << row;
    }
    return memo->known[slot].rows;
}

const Json *recogniser_find(const Json *object, const char *places) {
    for (Str rest = str_from(places), path; object != NULL && str_next_word(&rest, &path);) {
        const Json *found = field_find(object, path);
        if (found != NULL && found->kind != JSON_NULL && (found->kind != JSON_STRING || found->text.size > 0))
            return found;
    }
    return NULL;
}

static bool any_holds(const Json *object, Str alternatives) {
    for (Str mark; str_next_piece(&alternatives, '|', &mark);) {
        const size_t equals = str_find(mark, '=');
        const Json *found = field_find(object, str_slice(mark, 0, equals));
        if (found != NULL && (equals == mark.size || str_equal(found->text, str_after(mark, equals + 1))))
            return true;
    }
    return false;
}

bool recogniser_marks_hold(const Json *object, const char *marks) {
    for (Str rest = str_from(marks), condition; str_next_word(&rest, &condition);)
        if (condition.data[0] == '!' ? any_holds(object, str_after(condition, 1))
                                     : !any_holds(object, condition))
            return false;
    return true;
}

double recogniser_time(const Recogniser *tool, const Json *object, const char *places) {
    return duration_of_value(recogniser_find(object, places),
                             tool->units_a_second > 0 ? tool->units_a_second : 1);
}
