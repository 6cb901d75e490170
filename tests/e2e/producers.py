"""One call, or one set of examples, as each tool writes it. Model-written, after the tools' documentation or source."""
from typing import Any, Callable

Turn = tuple[int, float, list[str]]  # party, start, words; a word lasts half a second
Document = Callable[[list[Turn]], Any]


def said(turn):
    return " ".join(turn[2])


def end(turn):
    return turn[1] + len(turn[2]) / 2


def words(turns, party=None):
    return [(who, start + i / 2, word) for who, start, line in turns if party in (None, who) for i, word in enumerate(line)]


def ms(seconds):
    return round(1000 * seconds)


def amazon_items(turns, party=None, labelled=False):
    items = []
    for who, start, word in words(turns, party):
        label = {"speaker_label": f"spk_{who}"} if labelled else {}
        items.append({"type": "pronunciation", "start_time": str(start), "end_time": str(start + 0.5), "alternatives": [{"content": word.rstrip(".")}], **label})
        items += [{"type": "punctuation", "alternatives": [{"content": "."}], **label}] * word.endswith(".")
    return items


def amazon(turns, **results):
    return {"jobName": "c1", "status": "COMPLETED", "results": {"transcripts": [{"transcript": " ".join(map(said, turns))}], "items": amazon_items(turns), **results}}


def spell(turn):
    return {"start_time": str(turn[1]), "end_time": str(end(turn)), "speaker_label": f"spk_{turn[0]}"}


def connect(items):
    roles = [{"ParticipantId": f"p{who}", "ParticipantRole": role} for who, role in enumerate(["AGENT", "CUSTOMER"])]
    return {"JobStatus": "COMPLETED", "CustomerMetadata": {"ContactId": "c1"}, "Participants": roles, "Transcript": items}


def google_words(turns, start, finish, speaker=None):
    """Protocol buffers leave out a zero."""
    return [{"word": word, **({start: f"{time}s"} if time else {}), finish: f"{time + 0.5}s", **(speaker(who) if speaker else {})} for who, time, word in words(turns)]


def google(turns, *more, version=1, speaker=None):
    names = ("startTime", "endTime") if version == 1 else ("startOffset", "endOffset")
    results = [{"alternatives": [{"transcript": " " + said(turn), "words": google_words([turn], *names, speaker)}, {"transcript": "misheard"}],
                "resultEndTime" if version == 1 else "resultEndOffset": f"{end(turn)}s", **({} if more or speaker else {"channelTag": turn[0] + 1})} for turn in turns]
    return {"results": [*results, *more], "totalBilledTime": "15s"} if turns else {"totalBilledTime": "15s"}


def deepgram_channel(turns, party=None, speaker=lambda who: who):
    listed = [{"word": word.rstrip("."), "punctuated_word": word, "start": start, "end": start + 0.5, "speaker": speaker(who)} for who, start, word in words(turns, party)]
    return {"alternatives": [{"transcript": " ".join(word["punctuated_word"] for word in listed), "words": listed}]}


def deepgram(**results):
    return {"metadata": {"request_id": "c1"}, "results": results}


def assemblyai(turns, utterances):
    listed = [{"text": word, "start": ms(start), "end": ms(start + 0.5), "speaker": "AB"[who]} for who, start, word in words(turns)]
    return {"id": "c1", "status": "completed", "text": " ".join(map(said, turns)), "words": listed, "utterances": utterances}


def segment(turn):
    return {"start": turn[1], "end": end(turn), "text": " " + said(turn), "speaker": f"S{turn[0]}", "words": [{"word": word} for word in turn[2]]}


def live(turns, piece):
    """Each turn is heard in part before it is final."""
    return [piece(turn, said(turn) if final else "misheard", final) for turn in turns for final in (False, True)] or [piece((0, 0, []), "", True)]


def lens_segment(turn, text, final):
    timed = {"ParticipantRole": ("AGENT", "CUSTOMER")[turn[0]], "BeginOffsetMillis": ms(turn[1]), "EndOffsetMillis": ms(end(turn))}
    return {"Transcript": {"Content": text, **timed}} if final else {"Utterance": {"PartialContent": text, **timed}}


def each_word(turns):
    return [(who, start, start + 0.5, word) for who, start, word in words(turns)]


def clock(seconds):
    return f"00:{seconds // 60:02.0f}:{seconds % 60:06.3f}"


def assemblyai_turn(turn, text, ended, formatted):
    timed = [{"text": word, "start": ms(start), "end": ms(stop)} for _, start, stop, word in each_word([turn])]
    return {"type": "Turn", "turn_is_formatted": formatted, "end_of_turn": ended, "transcript": text, "speaker_label": "AB"[turn[0]], "words": timed}


def google_repeated(turns):
    """Each channel has a last result of its own, which numbers its speakers afresh."""
    results = google(turns)["results"] if turns else []
    tagged = [google_words([t for t in turns if t[0] == who], "startTime", "endTime", lambda _: {"speakerTag": 1}) for who in (0, 1)]
    return {"totalBilledTime": "15s", "results": results + [{"alternatives": [{"words": listed}], "channelTag": who + 1} for who, listed in enumerate(tagged) if listed]}


SPK, NUMBERS, FROM_ONE = ("spk_0", "spk_1"), ("0", "1"), ("1", "2")

# The names that it gives the two parties, the call's id if it has one, and the document.
TRANSCRIPTS: dict[str, tuple[tuple[str, str], str, Document]] = {
    "transcribe": (SPK, "c1", lambda turns: amazon(turns, audio_segments=[{"id": i, "transcript": said(t), "items": [0], **spell(t)} for i, t in enumerate(turns)])),
    "transcribe-words": (SPK, "c1", lambda turns: amazon(turns, items=amazon_items(turns, labelled=True))),
    "transcribe-spells": (SPK, "c1", lambda turns: amazon(turns, speaker_labels={"speakers": 2, "segments": [spell(t) for t in turns]})),
    "transcribe-channels": (("ch_0", "ch_1"), "c1", lambda turns: amazon(turns, channel_labels={"channels": [{"channel_label": f"ch_{who}", "items": amazon_items(turns, who)} for who in (0, 1)]})),
    "contact-lens": (("AGENT", "CUSTOMER"), "c1", lambda turns: connect([{"Content": said(t), "ParticipantId": f"p{t[0]}", "BeginOffsetMillis": ms(t[1]), "EndOffsetMillis": ms(end(t))} for t in turns])),
    "google-channels": (FROM_ONE, "", google),
    "google-1-speakers": (FROM_ONE, "", lambda turns: {"name": "7", "response": google(turns, {"alternatives": [{"words": google_words(turns, "startTime", "endTime", lambda who: {"speakerTag": who + 1})}]})}),
    "google-2-speakers": (NUMBERS, "", lambda turns: google(turns, version=2, speaker=lambda who: {"speakerLabel": str(who)})),
    "azure-batch": (NUMBERS, "", lambda turns: {"source": "a.wav", "timestamp": "2031-01-14T09:30:00Z", "recognizedPhrases": [
        {"channel": t[0], "offset": f"PT{t[1] // 60:.0f}M{t[1] % 60}S", "durationInTicks": 1e7 * (end(t) - t[1]), "nBest": [{"lexical": "x", "display": said(t), "words": [{"word": "x"}]}, {"display": "misheard"}]} for t in turns]}),
    "azure-fast": (FROM_ONE, "", lambda turns: {"combinedPhrases": [{"text": " ".join(map(said, turns))}], "phrases": [
        {"speaker": t[0] + 1, "offsetMilliseconds": ms(t[1]), "durationMilliseconds": ms(end(t) - t[1]), "text": said(t), "words": [{"text": "x"}]} for t in turns]}),
    "deepgram": (NUMBERS, "c1", lambda turns: deepgram(channels=[deepgram_channel(turns)], utterances=[{"start": t[1], "end": end(t), "channel": 0, "speaker": t[0], "transcript": said(t), "words": [{"word": "x"}]} for t in turns])),
    "deepgram-words": (NUMBERS, "c1", lambda turns: deepgram(channels=[deepgram_channel(turns)])),
    "deepgram-channels": (NUMBERS, "c1", lambda turns: deepgram(channels=[deepgram_channel(turns, party, lambda who: 0) for party in (0, 1)])),
    "assemblyai": (("A", "B"), "c1", lambda turns: assemblyai(turns, [{"speaker": "AB"[t[0]], "text": said(t), "start": ms(t[1]), "end": ms(end(t)), "words": [{"text": "x"}]} for t in turns])),
    "assemblyai-words": (("A", "B"), "c1", lambda turns: assemblyai(turns, None)),
    "whisperx": (("S0", "S1"), "", lambda turns: {"segments": [segment(t) for t in turns], "word_segments": [], "language": "en"}),
    "whisper-segments": (("S0", "S1"), "", lambda turns: [{**segment(t), "seek": 0, "tokens": [1, 2]} for t in turns]),
    "whisper-cpp": (NUMBERS, "", lambda turns: {"result": {"language": "en"}, "transcription": [{"offsets": {"from": ms(t[1]), "to": ms(end(t))}, "text": " " + said(t), "speaker": str(t[0]), "tokens": [{"text": "x"}]} for t in turns]}),
    "transformers": (("S0", "S1"), "", lambda turns: {"text": " ".join(map(said, turns)), "chunks": [{"timestamp": [t[1], end(t)], "text": said(t), "speaker": f"S{t[0]}"} for t in turns]}),
    "teams": (("Ann", "Bo"), "", lambda turns: {"type": "Transcript", "entries": [
        {"speakerDisplayName": ("Ann", "Bo")[t[0]], "text": said(t), "startOffset": f"00:{t[1] // 60:02.0f}:{t[1] % 60:010.7f}", "endOffset": f"00:{end(t) // 60:02.0f}:{end(t) % 60:010.7f}"} for t in turns]}),
    "contact-lens-live": (("AGENT", "CUSTOMER"), "c1", lambda turns: [{"ContactId": "c1", "Channel": "VOICE", "EventType": "STARTED"}, *(
        {"ContactId": "c1", "Channel": "VOICE", "EventType": "SEGMENTS", "Segments": [piece]} for piece in live(turns, lens_segment))]),
    "transcribe-live": (("ch_0", "ch_1"), "", lambda turns: live(turns, lambda t, text, final: {"Transcript": {"Results": [
        {"Alternatives": [{"Transcript": text, "Items": [{"Content": "x"}]}], "StartTime": t[1], "EndTime": end(t), "IsPartial": not final, "ChannelId": f"ch_{t[0]}"}]}})),
    "google-live": (FROM_ONE, "", lambda turns: live(turns, lambda t, text, final: {"results": [
        {"alternatives": [{"transcript": text, "words": [{"startTime": f"{t[1]}s"}]}], "channelTag": t[0] + 1, "resultEndTime": f"{end(t)}s", **({"isFinal": True} if final else {"stability": 0.1})}]})),
    "deepgram-live": (NUMBERS, "c1", lambda turns: [*live(turns, lambda t, text, final: {
        "type": "Results", "channel_index": [t[0], 2], "start": t[1], "duration": end(t) - t[1], "is_final": final, "metadata": {"request_id": "c1"},
        "channel": {"alternatives": [{"transcript": text, "words": [{"word": "x"}]}]}}), {"type": "Metadata", "request_id": "c1"}]),
    "deepgram-wrapped": (NUMBERS, "c2", lambda turns: {"call_id": "c2", "asr": deepgram(channels=[deepgram_channel(turns)])}),
    "assemblyai-sentences": (("A", "B"), "c1", lambda turns: {"id": "c1", "audio_duration": 9, "sentences": [
        {"text": said(t), "start": ms(t[1]), "end": ms(end(t)), "words": [{"text": "x", "speaker": "AB"[t[0]]}]} for t in turns]}),
    "transformers-words": (("S0", "S1"), "", lambda turns: {"text": " ".join(map(said, turns)), "chunks": [
        {"timestamp": [start, stop], "text": " " + word, "speaker": f"S{who}"} for who, start, stop, word in each_word(turns)]}),
    "speechmatics": (("S0", "S1"), "c1", lambda turns: {"job": {"id": "c1"}, "results": [
        {"type": "word", "start_time": start, "end_time": stop, "alternatives": [{"content": word, "speaker": f"S{who}"}]} for who, start, stop, word in each_word(turns)]}),
    "rev": (NUMBERS, "", lambda turns: {"monologues": [{"speaker": t[0], "elements": [
        element for _, start, stop, word in each_word([t]) for element in ({"type": "text", "value": word, "ts": start, "end_ts": stop}, {"type": "punct", "value": " "})]} for t in turns]}),
    "google-channels-speakers": (FROM_ONE, "", google_repeated),
    "insights": (("AGENT", "END_USER"), "c1", lambda turns: {"name": "c1", "transcript": {"transcriptSegments": [
        {"text": said(t), "segmentParticipant": {"role": ("AGENT", "END_USER")[t[0]]}, "words": [{"startOffset": f"{t[1]}s"}, {"endOffset": f"{end(t)}s"}]} for t in turns]}}),
    "post-call": (SPK, "", lambda turns: {"SpeechSegments": [
        {"SegmentStartTime": t[1], "SegmentEndTime": end(t), "SegmentSpeaker": f"spk_{t[0]}", "DisplayText": said(t)} for t in turns]}),
    "azure-2": (NUMBERS, "", lambda turns: [
        {"RecognitionStatus": "Success", "ChannelNumber": str(t[0]), "Offset": 1e7 * t[1], "Duration": 1e7 * (end(t) - t[1]), "NBest": [{"Display": "", "Lexical": said(t)}]} for t in turns]),
    "assemblyai-live": (("A", "B"), "", lambda turns: [{"type": "Begin", "id": "s", "expires_at": 1}, *(
        assemblyai_turn(t, *form) for t in turns for form in (("misheard", False, False), ("misheard", True, False), (said(t), True, True)))]),
    "assemblyai-live-plain": (("A", "B"), "", lambda turns: live(turns, lambda t, text, final: assemblyai_turn(t, text, final, False))),
    "whisperkit": (("S0", "S1"), "", lambda turns: {"language": "en", "segments": [{**segment(t), "text": f"<|en|><|0.00|> {said(t)}<|1.00|><|endoftext|>"} for t in turns]}),
    "zoom-phone": (("Ann", "Bo"), "c1", lambda turns: {"type": "zoom_transcript", "recording_id": "c1", "timeline": [
        {"ts": clock(t[1]), "end_ts": clock(end(t)), "text": said(t), "users": [{"username": ("Ann", "Bo")[t[0]]}]} for t in turns]}),
    "watson": (NUMBERS, "", lambda turns: {"speaker_labels": [{"from": start, "to": stop, "speaker": who} for who, start, stop, _ in each_word(turns)], "results": [
        {"alternatives": [{"transcript": said(t), "timestamps": [[word, start, stop] for _, start, stop, word in each_word([t])]}]} for t in turns]}),
    "word-list": (("a", "b"), "", lambda turns: [{"word": word, "start": start, "end": stop, "speaker": "ab"[who]} for who, start, stop, word in each_word(turns)]),
    "unknown-words": (("a", "b"), "c1", lambda turns: {"call_id": "c1", "words": [
        {"text": word, "start": ms(start), "end": ms(stop), "speaker_id": "ab"[who]} for who, start, stop, word in each_word(turns)]}),
    "unknown-with-whole-text": (("a", "b"), "c1", lambda turns: {"id": "c1", "timestamp": "2031-01-14T09:30:00Z", "transcript": " ".join(map(said, turns)), "turns": [
        {"speaker_name": "ab"[t[0]], "start": t[1], "end": end(t), "text": said(t)} for t in turns]} if turns else {"call_id": "c1", "turns": []}),
    "unknown-list": (("a", "b"), "", lambda turns: [{"speaker": "ab"[t[0]], "start": t[1], "end": end(t), "text": said(t)} for t in turns]),
}

OSLO = {"start": 7, "end": 11, "text": "oslo", "labels": ["city"]}
CITY = {"start": 7, "end": 11, "label": "city"}


def annotation(intent, *regions, **more):
    choices = [{"from_name": name, "type": "choices", "value": {"choices": [choice]}} for name, choice in (("mood", "calm"), ("intent", intent))]
    return {"result": [*({"from_name": "label", "type": "labels", "value": region} for region in regions), *choices], **more}


def spacy_2(text, tags, intent):
    tokens = [{"orth": word, "ner": tag} for word, tag in zip(text.split(), tags.split())]
    return {"raw": text, "sentences": [{"tokens": tokens}], "cats": [{"label": name, "value": float(name == intent)} for name in ("book", "other")]}


# Each holds "fly to [oslo](city)" as book, and "oslo is my cat" as other, with no slot.
EXAMPLES: dict[str, list[Any]] = {
    "label-studio": [
        {"id": 1, "data": {"text": "fly to oslo"}, "annotations": [annotation("book", OSLO), annotation("wrong", was_cancelled=True)], "predictions": [annotation("wrong")]},
        {"id": 2, "data": {"text": "oslo is my cat"}, "annotations": [annotation("other", ground_truth=True), annotation("wrong")]},
        {"id": 3, "data": {"text": "not yet seen"}, "annotations": []}],
    "label-studio-stored": [
        {**annotation("book", OSLO), "task": {"id": 1, "data": {"text": "fly to oslo"}}}, {**annotation("wrong", was_cancelled=True), "task": {"data": {"text": "um"}}},
        {**annotation("other"), "task": {"id": 2, "data": {"text": "oslo is my cat"}}}],
    "label-studio-choice": [{"text": "fly to oslo", "annotation_id": 1, "label": [OSLO], "sentiment": "book"}, {"text": "oslo is my cat", "annotation_id": 2, "sentiment": "other"}],
    "label-studio-named": [{"text": "fly to oslo", "id": 1, "kind": "book", "ner": [OSLO, OSLO], "annotator": 1, "annotation_id": 1},
                           {"text": "oslo is my cat", "id": 2, "kind": [{"taxonomy": [["pets", "other"]]}], "annotator": 1, "annotation_id": 2},
                           {"text": "oslo", "id": 3, "annotator": "", "annotation_id": ""}],
    "prodigy-patterns": [
        {"text": "fly to oslo", "label": "book", "spans": [{**CITY, "pattern": 1}], "answer": "accept", "_view_id": "blocks"},
        {"text": "oslo is my cat", "label": "other", "spans": [{"start": 11, "end": 14, "label": "other", "pattern": 2}], "answer": "accept", "_view_id": "classification"}],
    "spacy-groups": [{"text": "fly to oslo", "spans": {"a": [], "sc": [CITY]}, "cats": {"book": 1}}, {"text": "oslo is my cat", "spans": {}, "cats": {"other": 1}}],
    "spacy-tags": [["fly to oslo!", {"words": ["fly", "to", "oslo", "!"], "entities": ["-", "O", "U-city", "O"], "cats": {"book": 1}}],
                   ["oslo is my cat", {"entities": ["O"] * 4, "cats": {"other": 1}}]],
    "doccano-data": [{"id": 1, "data": "fly to oslo", "cats": ["book"], "label": [[7, 11, "city"]]}, {"id": 2, "data": "oslo is my cat", "cats": ["other"], "label": []}],
    "azure-language": [{"text": "fly to oslo", "intent": "book", "entities": [{"category": "city", "offset": 7, "length": 4}]}, {"text": "oslo is my cat", "intent": "other", "entities": []}],
    "luis": [{"text": "fly to oslo", "intent": "book", "entities": [{"entity": "city", "startPos": 7, "endPos": 10}]}, {"text": "oslo is my cat", "intent": "other", "entities": []}],
    "prodigy-options": [
        {"text": text, "options": [{"id": 0, "text": "book"}, {"id": 1, "text": "other"}], "accept": [number], "answer": "accept", "spans": [CITY][number:]}
        for number, text in enumerate(["fly to oslo", "oslo is my cat"])],
    "unknown": [{"text": "fly to oslo", "intents": ["book"], "mentions": [CITY]}, {"text": "oslo is my cat", "intents": ["other"], "mentions": []}],
    "label-studio-short": [{"text": "fly to oslo", "annotation_id": 1, "ner": [OSLO], "intent": "book"}, {"text": "oslo is my cat", "annotation_id": 2, "intent": {"choices": ["other"]}}],
    "doccano": [{"text": "fly to oslo", "cats": ["book"], "entities": [[7, 11, "city"]]}, {"text": "oslo is my cat", "cats": ["other"], "entities": []}],
    "doccano-label": [{"text": "fly to oslo", "cats": ["book"], "label": [[7, 11, "city"]]}, {"text": "oslo is my cat", "cats": ["other"], "label": []}],
    "prodigy": [
        {"text": "what", "accept": ["book"], "answer": "reject"}, {"text": "um", "label": "book", "answer": "ignore"},
        {"text": "fly to oslo", "accept": ["book"], "spans": [CITY, {"start": 0, "end": 3, "label": "city", "answer": "reject"}], "answer": "accept"},
        {"text": "oslo is my cat", "label": "other", "answer": "accept"}],
    "spacy-pairs": [["fly to oslo", {"entities": [[7, 11, "city"]], "cats": {"book": 1.0, "other": 0.0}}], ["oslo is my cat", {"entities": [], "cats": {"book": False, "other": True}}]],
    "spacy-docs": [{"text": "fly to oslo", "ents": [], "spans": {"sc": [CITY]}, "cats": {"book": 0.9}, "tokens": [{"id": 0}]}, {"text": "oslo is my cat", "ents": [], "cats": {"other": 1}}],
    "spacy-2": [{"id": 0, "paragraphs": [spacy_2("fly to oslo", "O O U-city", "book"), spacy_2("oslo is my cat", "O O O O", "other")]}],
}

CUES = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\n{}\n\n2\n00:00:03.000 --> 00:00:04.000\n{}\n\n3\n00:00:05.000 --> 00:00:06.000\n{}\n"
SUBRIP = CUES[len("WEBVTT\n\n"):].replace(".", ",")

# In each, 0 says "hi there" at 1 s, and 1 says "pay" at 3 s and "it" at 5 s.
CAPTIONS = {
    "zoom.vtt": CUES.format("0: hi there", "1: pay", "1: it"),
    "zoom-saved.txt": "[0] 00:00:01\nhi\nthere\n\n[1] 00:00:03\npay\n\n[1] 00:00:05\nit\n",
    "teams.vtt": CUES.format("<v 0>hi\nthere</v>", "<v 1>pay</v>", "<v 1>it</v>"),
    "teams-metadata.vtt": CUES.format(*(f'{{"speakerName":"{who}","spokenText":"{text}"}}' for who, text in ((0, "hi there"), (1, "pay"), (1, "it")))),
    "teams-word.txt": "0:0:1.0 --> 0:0:2.0\n0\nhi there\n0:0:3.0 --> 0:0:4.0\n1\npay\n0:0:5.0 --> 0:0:6.0\n1\nit\n",
    "teams-saved.txt": "A call\n5s\n\n0 started transcription\n\n0   0:01\nhi\n\nthere\n\n1   0:03\npay\n\n1   0:05\nit\n\n0 stopped transcription\n",
    "teams-german.txt": "Anruf\n\n0 Transkription gestartet\n\n0   0:01\nhi there\n\n1   0:03\npay\n\n1   0:05\nit\n",
    "teams-copied.txt": "0   0:01\nhi there\n1   0:03\npay\n1   0:05\nit",
    "faster-whisper.txt": "[1.00s -> 2.00s] (speaker 0) hi there\n[3.00s -> 4.00s] (speaker 1) pay\n[5.00s -> 6.00s] (speaker 1) it\n",
    "highlighted.vtt": CUES.format("[0]: <u>hi</u> there\n\n00:00:02.000 --> 00:00:02.500\n[0]: hi <u>there</u>", "[1]: <u>pay</u>", "[1]: <u>it</u>"),
    "broadcast.vtt": CUES.format("&gt;&gt; 0: hi there", ">> 1: pay", "1: it"),
    "deepgram.srt": SUBRIP.format("[speaker 0]\nhi there", "[speaker 1]\npay", "it"),
    "whisper-cpp.srt": SUBRIP.format("(speaker 0) hi there", "(speaker 1) pay", "(speaker 1) it"),
    "whisper-cpp.txt": "\n[00:01.000 --> 00:02.000]  (speaker 0) hi there\n[00:03.000 --> 00:04.000]  (speaker 1) pay\n[00:05.000 --> 00:06.000]  (speaker 1) it\n",
    "whisper-cpp.csv": 'start,end,speaker,text\n1000,2000,0," hi there"\n3000,4000,1," pay"\n5000,6000,1," it"\n',
    "whisperx.srt": SUBRIP.format("[0]: hi there", "[1]: pay", "[1]: it"),
    "milliseconds.json": '[{"speaker":0,"start":1000,"end":2000,"text":"hi there"},{"speaker":1,"start":3000,"end":4000,"text":"pay"},{"speaker":1,"start":5000,"end":6000,"text":"it"}]',
}
