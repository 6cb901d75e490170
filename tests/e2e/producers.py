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
    "label-studio-short": [{"text": "fly to oslo", "annotation_id": 1, "ner": [OSLO], "intent": "book"}, {"text": "oslo is my cat", "annotation_id": 2, "intent": {"choices": ["other"]}}],
    "doccano": [{"text": "fly to oslo", "cats": ["book"], "entities": [[7, 11, "city"]]}, {"text": "oslo is my cat", "cats": ["other"], "entities": []}],
    "doccano-label": [{"text": "fly to oslo", "cats": ["book"], "label": [[7, 11, "city"]]}, {"text": "oslo is my cat", "cats": ["other"], "label": []}],
    "prodigy": [
        {"text": "what", "accept": ["book"], "answer": "reject"}, {"text": "um", "label": "book", "answer": "ignore"},
        {"text": "fly to oslo", "accept": ["book"], "spans": [CITY, {"start": 0, "end": 3, "label": "city", "answer": "reject"}], "answer": "accept"},
        {"text": "oslo is my cat", "label": "other", "answer": "accept"}],
    "spacy-pairs": [["fly to oslo", {"entities": [[7, 11, "city"]], "cats": {"book": 1.0, "other": 0.0}}], ["oslo is my cat", {"entities": [], "cats": {"book": False, "other": True}}]],
    "spacy-docs": [{"text": "fly to oslo", "ents": [CITY], "cats": {"book": 0.9}, "tokens": [{"id": 0}]}, {"text": "oslo is my cat", "spans": {"sc": []}, "cats": {"other": 1}}],
    "spacy-2": [{"id": 0, "paragraphs": [spacy_2("fly to oslo", "O O U-city", "book"), spacy_2("oslo is my cat", "O O O O", "other")]}],
}
