"""What recognisers and annotation tools write, files that are not understood, and `retag peek`."""
import ctypes
import json
import os
import random

import pytest
from producers import CAPTIONS, EXAMPLES, TRANSCRIPTS, Turn, amazon, amazon_items, connect, end, google, said
from support import TINY, annotate, data, error_of, export, parse_json, retag, scores, write

RULES = "intent book: fly\nintent other: cat\nslot: (?<city>oslo)\n"


@pytest.fixture
def rules(tmp_path):
    return ["--rules", write(tmp_path / "r.rules", RULES)]


def peek(*arguments, **more):
    return parse_json(retag("peek", *arguments, "--json", **more).stdout)["files"]


def heard(path, document, *options):
    return [(row["speaker"], row["text"]) for row in peek(write(path, json.dumps(document)), *options)[0]["first_rows"]]


def random_call(seed):
    """The parties alternate, but for one who goes on after a long pause."""
    chance = random.Random(seed)
    turns: list[Turn] = [(0, 0.0, ["hello"])]
    while len(turns) < 30:
        party = chance.randrange(2)
        pause = chance.choice([2.0, 30.0] if party == turns[-1][0] else [0.0, 0.5, 3.0])
        turns.append((party, end(turns[-1]) + pause, chance.choices(["pay", "it.", "née", "40", "it's"], k=chance.randint(1, 6))))
    return turns


def test_every_recogniser_gives_the_same_call(tmp_path, rules):
    calls = {name: random_call(name) for name in TRANSCRIPTS}
    for name, (_, _, document) in TRANSCRIPTS.items():
        write(tmp_path / "in" / f"{name}.json", json.dumps(document(calls[name]), indent=len(name) % 2 or None))
        if name not in ("insights", "post-call", "unknown-words", "watson"):
            write(tmp_path / "in" / f"{name}-silent.json", json.dumps(document([])))
    rows = annotate(*rules, tmp_path / "in", output=tmp_path / "a.h5")
    assert len(rows) == 30 * len(TRANSCRIPTS)
    for name, (parties, call, _) in TRANSCRIPTS.items():
        path = str(tmp_path / "in" / f"{name}.json")
        own = [row for row in rows if row["file"] == path]
        assert [(row["call"], row["turn"], row["speaker"], row["columns"]["start"], row["columns"]["end"], row["text"]) for row in own] == [
            (call or path, place, parties[turn[0]], turn[1], end(turn), said(turn)) for place, turn in enumerate(calls[name])], name
        assert not any(isinstance(value, list) for row in own for value in row["columns"].values()), name
    assert sorted(call["seconds"] for call in export(tmp_path / "a.h5", "--calls")) == sorted(end(turns[-1]) for turns in calls.values())


def test_every_kind_of_caption_gives_the_same_call(tmp_path):
    for file in peek(*(write(tmp_path / name, text) for name, text in CAPTIONS.items())):
        assert [(row["call"], row["speaker"], row["start"], row["text"].strip()) for row in file["first_rows"]] == [
            (file["file"], *turn) for turn in (("0", 1, "hi there"), ("1", 3, "pay"), ("1", 5, "it"))]
    early = write(tmp_path / "a.vtt", "WEBVTT\n\n0:0:-2.5 --> 0:0:1.0\nAnn Lee: hi\n")
    assert [(row["speaker"], row["start"], row["end"]) for row in peek(early)[0]["first_rows"]] == [("Ann Lee", 0, 1)]
    assert peek(write(tmp_path / "a.txt", "[laughs] 10:30\nyes\n"))[0]["format"] == "text"


def test_transcripts_inside_other_documents(tmp_path, rules):
    one, two = (google([(0, 0, [word])]) for word in ("one", "two"))
    batch = {"response": {"results": {"gs://a.wav": {"inlineResult": {"transcript": one}, "transcript": one}, "gs://b.wav": {"inlineResult": {"transcript": two}}}}}
    listed = {"day": "mon", "calls": [{"error": "busy"}, {"call_id": "c1", "asr": one}, {"asr": google([])}, {"asr": two}]}
    own = {"turns": [{"text": "mine"}], "asr": one}
    for name, document in ("a", batch), ("b", listed), ("c", {"data": [{"text": "kept"}], "meta": {"totalBilledTime": "1s", "more": {}}}):
        write(tmp_path / "in" / f"{name}.json", json.dumps(document))
    retag("annotate", *rules, "in", "-o", "a.h5", cwd=tmp_path)
    rows = export(tmp_path / "a.h5")
    assert [(row.get("call"), row["text"]) for row in rows] == [
        ("in/a.json#gs://a.wav", "one"), ("in/a.json#gs://b.wav", "two"), ("c1", "one"), (None, '{"error":"busy"}'), ("in/b.json#4", "two"), (None, "kept")]
    assert rows[2]["columns"]["day"] == "mon" and rows[3]["status"] == "rejected"
    assert "FILE#NAME" in peek(write(tmp_path / "d.json", json.dumps(own)), status=1)[0]["error"]


def test_a_dialogue_from_label_studio_is_a_labelled_call(tmp_path, rules):
    def region(turn, start, text, label):
        return {"value": {"start": str(turn), "end": str(turn), "startOffset": start, "endOffset": start + len(text), "text": text, "paragraphlabels": [label]}}
    results = [region(1, 0, "😀 fly to oslo", "book"), region(1, 10, "oslo", "city"), {"from_name": "topic", "value": {"choices": ["book"]}}]
    task = {"id": 7, "data": {"dialogue": [{"author": "agent", "text": "hi"}, {"author": "caller", "text": "😀 fly to oslo"}]}, "annotations": [{"result": results}]}
    path = write(tmp_path / "a.json", json.dumps([task]))
    result = scores(*rules, path)
    assert (result["rows"], result["calls"], result["frame_accuracy"], result["reason"]["accuracy"]) == (1, 1, 100, 100)
    assert [(row["call"], row["speaker"]) for row in annotate(*rules, path, output=tmp_path / "a.h5")] == [("7", "agent"), ("7", "caller")]


def test_where_a_turn_of_words_ends(tmp_path):
    path = tmp_path / "a.json"
    talk_over: list[Turn] = [(0, 0, ["so", "we", "can", "go"]), (1, 0.7, ["mhm"]), (1, 2.2, ["yes"]), (0, 3, ["good"])]
    assert heard(path, TRANSCRIPTS["transcribe-channels"][2](talk_over)) == [("ch_0", "so we can go"), ("ch_1", "mhm"), ("ch_1", "yes"), ("ch_0", "good")]
    alone = amazon([], items=amazon_items([(0, 0, ["Hi", "Dr.", "Lee.", "Pay", "it."]), (0, 3, ["东", "京"])]))
    assert heard(path, alone) == [(None, "Hi Dr. Lee."), (None, "Pay it."), (None, "东京")]
    pieces = [{"text": text, "offsets": {"from": 100 * i, "to": 100 * i + 100}} for i, text in enumerate(["", " Os", "lo", ".", " Yes"])]
    assert heard(path, {"transcription": pieces}) == [(None, "Oslo."), (None, "Yes")]
    bare = [{"word": word, "start": i, "end": i + 1} for i, word in enumerate(["Hi", "Pay", "it"])]
    assert heard(path, {"task": "transcribe", "language": "english", "duration": 3, "text": "Hi! Pay it.", "words": bare}) == [(None, "Hi!"), (None, "Pay it.")]


def test_a_whole_call_is_never_one_row(tmp_path):
    path = tmp_path / "a.json"
    timed = [{"text": word, "start": 500 * i, "end": 500 * i + 400} for i, word in enumerate(["Hi.", "Pay", "it."] * 6)]
    assert heard(path, {"text": "Hi. Pay it. " * 6, "words": timed})[:2] == heard(path, timed)[:2] == [(None, "Hi."), (None, "Pay it.")]
    assert heard(path, [{"text": "40"}, *timed])[0] == (None, "40 Hi.")
    row = json.dumps({"text": "Hi. Pay it.", "words": timed[:3]}) + "\n"
    assert peek(write(tmp_path / "a.jsonl", 2 * row))[0]["rows"] == 2
    for start, calls in (0, 1), (1926149400, 0):
        segments = [{"start": start + i, "end": start + i + 1, "text": "pay it"} for i in range(3)]
        assert peek(write(path, json.dumps(segments)))[0]["calls"] == calls
    assert [(row["speaker"], row["text"]) for row in peek(write(tmp_path / "a.txt", "[SPEAKER_00]: a\nb\n[SPEAKER_01]: c\n"))[0]["first_rows"]] == [
        ("SPEAKER_00", "a"), (None, "b"), ("SPEAKER_01", "c")]


def test_results_with_only_ends_keep_their_order(tmp_path, rules):
    results = [{"alternatives": [{"transcript": text}], "channelTag": tag, "resultEndTime": f"{stop}s"} for text, tag, stop in (("a", 1, 2), ("b", 1, 3), ("d", 1, 9), ("c", 2, 5))]
    rows = annotate(*rules, write(tmp_path / "a.json", json.dumps({"results": results})), output=tmp_path / "a.h5")
    assert [(row["turn"], row["columns"]["start"]) for row in rows] == [(0, 0), (1, 2), (3, 5), (2, 3)]
    assert heard(tmp_path / "a.json", {"results": [{**results[0], "channelTag": 0}]}) == [(None, "a")]


@pytest.mark.parametrize("messages", [
    [{"message_type": "SessionBegins", "session_id": "s"}, *(
        {"message_type": kind + "Transcript", "audio_start": 1000, "audio_end": 2000, "text": text, "words": []} for kind, text in (("Partial", "pa"), ("Final", "pay"), ("Final", "")))],
    [{"type": "Connected", "request_id": "s"}, *(
        {"type": "TurnInfo", "event": event, "audio_window_start": 1, "audio_window_end": 2, "transcript": text} for event, text in (("Update", "pa"), ("EndOfTurn", "pay")))]])
def test_a_stream_gives_only_its_final_results(tmp_path, messages):
    [file] = peek(write(tmp_path / "a.jsonl", "".join(json.dumps(message) + "\n" for message in messages)))
    assert [(row["start"], row["end"], row["text"]) for row in file["first_rows"]] == [(1, 2, "pay")]


def test_an_annotators_session_is_no_call(tmp_path):
    task = {"text": "fly", "label": "book", "answer": "accept", "_input_hash": 1, "_session_id": "ann", "_timestamp": 1926149400}
    [file] = peek(write(tmp_path / "a.jsonl", 2 * (json.dumps(task) + "\n")))
    assert (file["calls"], file["roles"]["time"]) == (0, None)


def treebank(*lines):
    return "".join(f"{number}\t{word}\t_\t_\t_\t_\t0\t_\t_\t{misc}\n" for number, word, misc in lines)


@pytest.mark.parametrize("name, content, intent", [
    ("a.conll", "-DOCSTART- -X- O\nto -X- _ O\nnew -X- _ B-to city\nyork -X- _ I-to city\n", None),
    ("a.conllu", treebank((1, "to", "_"), (2, "new", "NER=to city"), (3, "york", "NER=to city")), None),
    ("b.conllu", treebank((1, "to", "_"), ("2-3", "new york", "NER=B-to city"), (2, "new", "_"), (3, "york", "_")), None),
    ("a.iob", "to|IN|O new|NNP|B-to_city york|NNP|I-to_city\n", None),
    ("book_usersays_en.json", json.dumps([{"isTemplate": False, "data": [{"text": "to "}, {"text": "new york", "alias": "to city"}]}]), "book"),
    ("a.json", json.dumps([{"data": {"audio": "a.wav"}, "annotations": [{"result": [
        {"type": "textarea", "value": {"text": ["to new york"]}}, {"value": {"start": 3, "end": 11, "labels": ["to city"]}},
        {"from_name": "kind", "value": {"taxonomy": [["trip", "book"], ["pay"]]}}]}]}]), "book#pay")])
def test_other_ways_to_mark_a_slot(tmp_path, name, content, intent):
    [row] = peek(write(tmp_path / name, content))[0]["first_rows"]
    assert (row["text"], row.get("intent"), [(slot["label"].replace("_", " "), slot["text"]) for slot in row["slots"]]) == ("to new york", intent, [("to city", "new york")])


def test_the_rest_of_a_rasa_project_gives_no_rows(tmp_path):
    files = {"flows.yml": "flows:\n  pay:\n    description: x\n", "empty.yml": 'version: "3.1"\n', "responses.md": "## name\n* chat/name\n    - I am a bot\n"}
    assert [file["rows"] for file in peek(*(write(tmp_path / name, text) for name, text in files.items()))] == [0, 0, 0]


def test_a_chat_has_dates_and_no_events(tmp_path, rules):
    message = {"Type": "MESSAGE", "Content": "hi", "ParticipantId": "p1", "AbsoluteTime": "2031-01-14T09:30:00.000Z"}
    chat = write(tmp_path / "a.json", json.dumps(connect([{"Type": "EVENT", "ParticipantId": "p0", "AbsoluteTime": "2031-01-14T09:29:00.000Z"}, message])))
    assert [(row["call"], row["speaker"], row["text"]) for row in annotate(*rules, chat, output=tmp_path / "a.h5")] == [("c1", "CUSTOMER", "hi")]
    assert export(tmp_path / "a.h5", "--calls")[0]["start"] == "2031-01-14T09:30:00Z"


def test_damage_spoils_only_its_own_row(tmp_path):
    call = TRANSCRIPTS["contact-lens"][2]([(0, 0, ["a"]), (1, 1, ["b"])])
    del call["Transcript"][0]["Content"]
    table = 'text,intent,label\nto oslo,book,"[{""start"": 3, ""end""]"\nhi,greet,\n'
    turns, examples = (file["first_rows"] for file in peek(write(tmp_path / "a.json", json.dumps(call)), write(tmp_path / "a.csv", table)))
    assert "no text" in turns[0]["rejected"] and (turns[1]["call"], turns[1]["speaker"]) == ("c1", "CUSTOMER")
    assert "slots are not understood" in examples[0]["rejected"] and examples[1]["intent"] == "greet"


def test_options_still_choose_within_a_known_shape(tmp_path):
    turns: list[Turn] = [(0, 0, ["a"]), (1, 1, ["b"])]
    azure, assemblyai = (TRANSCRIPTS[name][2](turns) for name in ("azure-batch", "assemblyai"))
    for name in "lexical", "nBest.0.lexical", "recognizedPhrases.nBest.lexical":
        assert heard(tmp_path / "a.json", azure, "--text-column", name) == [("0", "x"), ("1", "x")]
    assert heard(tmp_path / "a.json", amazon(turns), "--text-column", "results.transcripts.0.transcript") == [(None, "a b")]
    write(tmp_path / "a.json", json.dumps(assemblyai))
    assert [row["start"] for row in peek(f"{tmp_path}/a.json#words")[0]["first_rows"]] == [0, 1]


def test_documents_of_no_known_make(tmp_path):
    path = tmp_path / "a.json"
    both = [("agent", "Hi!"), ("customer", "my balance")]
    assert heard(path, [{"convo_id": 1, "original": both}]) == heard(path, both) == heard(path, [both]) == both
    assert heard(path, {"log": [["Ann", "a"], ["Bo", "b"], ["Ann", "c"], ["Bo", "d"]]})[3] == ("Bo", "d")
    assert heard(path, {"dialogue": [["Ann", "hello"], ["Bo", "yes"]]}) == [("Ann", "hello"), ("Bo", "yes")]
    assert "FILE#turns" in peek(write(path, '{"turns":["a","b"]}'), status=1)[0]["error"]
    assert heard(path, {"train": [["agent", "human"], ["operator", "human"]]}) == [(None, "agent"), (None, "operator")]
    assert heard(path, [{"turns": [{"agent_utterance": {"text": "Hi!"}, "customer_utterance": {"text": "my balance"}}]}]) == both
    assert heard(path, {"turns": [{"agent": "Hi!", "customer": ""}, {"customer": "my balance"}]}) == both
    assert heard(path, {"hits": [{"nbest": [{"text": "cancel"}, {"text": "counsel"}]}]}) == [(None, "cancel")]
    assert heard(path, {"text": "yes", "turns": [{"speaker": "agent", "text": "an earlier turn"}]}) == [(None, "yes")]
    assert "no column" in peek(write(path, '{"calls":[{"turns":[]},{"turns":[{"said":"a"}]}]}'), status=1)[0]["error"]


def test_calls_without_ids_stay_apart(tmp_path, rules):
    call = {"turns": [{"text": "a"}, {"text": "b"}]}
    write(tmp_path / "in" / "a.json", json.dumps([call, call]))
    write(tmp_path / "in" / "b.json", json.dumps({"calls": [call, call]}))
    write(tmp_path / "in" / "c.jsonl", '{"turns":[]}\n' + 2 * (json.dumps(call) + "\n"))
    write(tmp_path / "in" / "d.json", json.dumps({"data": [{"text": "a"}, {"text": "b"}]}))
    done = retag("annotate", *rules, "in", "-o", "a.h5", cwd=tmp_path)
    assert 'in/a.json: a row is an item of "turns"' in done.stderr and "warning" not in done.stderr
    names = ["in/a.json:1", "in/a.json:1@44", "in/b.json#1", "in/b.json#2", "in/c.jsonl:2", "in/c.jsonl:3"]
    assert [row.get("call") for row in export(tmp_path / "a.h5")] == [name for name in names for _ in "ab"] + [None, None]


def test_calls_that_start_late_in_json_lines_are_whole(tmp_path):
    names = ['"call_id":', '"Call ID" \t: ', '"\\u0063all_id":', '"call:id":', '"call/id":']
    alone = '{"text":"say \\"a\\": b","more":{"n":1}}\n' * 9000
    later, earlier = ("".join(f'{{{name}"c{call}","text":"x","turn":{turn}}}\n' for call, name in enumerate(names)) for turn in (2, 1))
    asked, answered = (f'{{"call_id":"d","speaker":"{who}","text":"{text}"}}\n' for who, text in (("a", "where to"), ("b", "oslo")))
    log = write(tmp_path / "a.jsonl", alone + asked + later + alone + earlier + answered)
    rules = ["--rules", write(tmp_path / "r.rules", "cue asks: where\nintent answer [after=asks]: oslo\n")]
    rows = annotate(*rules, log, output=tmp_path / "a.h5")
    assert [row["turn"] for row in rows if row["text"] == "x"] == 5 * [1] + 5 * [0] and rows[-1]["intent"] == "answer"
    assert "a.jsonl:18012" in retag("rules", "grep", *rules, "--after", "asks", "oslo", log).stdout


def test_masking_leaves_no_other_form_of_the_text(tmp_path, rules):
    best = {"lexical": "dana " + "four " * 16, "display": "Card 4111111111111111.", "words": [{"word": "four"}] * 16}
    azure = write(tmp_path / "a.json", json.dumps({"recognizedPhrases": [{"nBest": [best]}]}))
    assert annotate(*rules, azure, output=tmp_path / "a.h5")[0]["columns"]["lexical"] == best["lexical"]
    assert set(annotate(*rules, azure, "--redact", output=tmp_path / "b.h5")[0]["columns"]) == {"call_id"}


def test_published_transcripts(tmp_path, rules):
    assert [(file["shape"], file["rows"], file["calls"], file["speakers"]) for file in peek(data("vendors"))] == [("AssemblyAI", 1, 1, ["A"]), ("Deepgram", 6, 1, ["0"])]
    times = [[(round(row["start"], 2), row["end"]) for row in file["first_rows"]] for file in peek(data("whisper")) if file["format"] != "text"]
    assert times == 4 * times[:1] and times[0][1] == (5, 9)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_annotation_tool_gives_the_same_examples(tmp_path, rules, name):
    files = write(tmp_path / "a.json", json.dumps(EXAMPLES[name])), write(tmp_path / "a.jsonl", "".join(json.dumps(item) + "\n" for item in EXAMPLES[name]))
    result = scores(*rules, *files, write(tmp_path / "b.csv", "text,intent\nfly to oslo,book\n"))
    assert (result["rows"], result["slot"]["precision"], result["slot"]["recall"]) == (5, 50, 100)
    assert peek(files[0])[0]["intents"] == ["book", "other"]


def test_doubtful_labels_get_warnings(tmp_path, rules):
    table = "text,label\na,1\nb,1.0\nc,pay#end\nd,end#pay\ne,end_it\nf,end-it\ng,10\n,pay\n ,end\n"
    warnings = retag("eval", *rules, write(tmp_path / "a.csv", table)).stderr
    assert warnings.count("is not the same as") == 3 and "2 labelled rows have no text" in warnings


def test_a_label_that_conll_cannot_hold_gets_a_warning(tmp_path):
    examples = write(tmp_path / "a.jsonl", '{"text":"order A123","entities":[[6,10,"Order ID"]]}\n')
    retag("train", "--train", examples, *TINY, "-o", tmp_path / "m.h5", fast=True)
    annotate("--model", tmp_path / "m.h5", examples, output=tmp_path / "a.h5")
    assert 'labels such as "Order ID" get _' in retag("export", tmp_path / "a.h5", "--format", "conll").stderr


def test_where_warns_of_values_that_may_be_meant(tmp_path, rules):
    log = write(tmp_path / "a.csv", "speaker,text\ncaller,a\ncaller.,b\nｃａｌｌｅｒ,c\ncaler,d\nagent,e\n")
    run = ["annotate", *rules, log, "-o", tmp_path / "a.h5", "--where"]
    assert 'the rows with "caller.", "ｃａｌｌｅｒ", "caler";' in retag(*run, "speaker=caller").stderr
    assert "warning" not in retag(*run, "speaker=agent").stderr
    assert 'selects no row; the rows have "caller"' in retag(*run, "speaker=customer").stderr


def test_where_applies_to_the_files_that_have_its_column(tmp_path, rules):
    examples = write(tmp_path / "a.csv", "text,intent\n" + "fly there,book\nmy cat,other\n" * 4)
    run = ["train", "--train", examples, *rules, *TINY, "--set", "epochs=1", "-o", tmp_path / "m.h5", "--unlabelled"]
    assert "applies to the files that have it" in retag(*run, write(tmp_path / "b.csv", "speaker,text\nagent,cat words\ncaller,fly home\n"), "--where", "speaker=caller", fast=True).stderr
    assert 'no column "speeker"' in error_of(*run, tmp_path / "b.csv", "--where", "speeker=caller")
    mixed = write(tmp_path / "c.jsonl", '{"text":"fly","intent":"book"}\n{"text":"cat","intent":"other","split":"test"}\n')
    assert scores(*rules, examples, mixed, "--where", "split=test")["rows"] == 9


def test_an_assumed_encoding_is_named_whichever_rank_meets_it(tmp_path, rules):
    write(tmp_path / "in" / "a.txt", "né\n" * 30000)
    write(tmp_path / "in" / "b.txt", b"pay the bill\n" * 6000 + b"pay \xe2\x82 now\n")
    write(tmp_path / "in" / "c.txt", "да\nя хочу оплатить\n".encode("cp1251"))
    for ranks in None, 2:
        lines = retag("annotate", *rules, "in", "-o", f"{ranks}.h5", cwd=tmp_path, ranks=ranks, fast=True).stderr.splitlines()
        assert sorted(line.split("in/")[1][0] for line in lines if "Windows-1252" in line and "--encoding" in line) == ["b", "c"]


def drop_root():
    if os.getuid() == 0:
        for capability in 1, 2:  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, from this child's bounding set
            ctypes.CDLL(None).prctl(24, capability)


def test_files_that_are_not_understood_are_named_among_good_ones(tmp_path, rules):
    bad = {"failed.json": '{"status":"FAILED"}', "manifest.csv": "file,size\na,1\n", "manifest.json": '[{"call_id":"c1","size":1}]',
           "queued.json": '{"id":"c2","status":"queued","audio_url":"a.wav","text":null}'}
    for name, content in {**bad, "empty.json": '{"call_id":"c1","turns":[]}', "good.csv": "call_id,text\nc3,fly\n"}.items():
        write(tmp_path / "in" / name, content)
    (tmp_path / "in" / "lost+found").mkdir(mode=0)
    for command in ["annotate", *rules, "-o", "a.h5"], ["rules", "grep", "fly"]:
        stderr = retag(*command, "in", cwd=tmp_path, status=3, preexec_fn=drop_root).stderr
        assert all(name in stderr for name in [*bad, "lost+found: Permission denied", "retag peek"]) and "empty.json" not in stderr
    (tmp_path / "in" / "lost+found").rmdir()
    assert [row["text"] for row in export(tmp_path / "a.h5")] == ["fly"]
    for name in bad:
        assert "retag peek" in error_of("annotate", *rules, tmp_path / "in" / name, "-o", tmp_path / "b.h5")
    assert annotate(*rules, tmp_path / "in" / "empty.json", output=tmp_path / "b.h5") == []


def test_peek_says_how_a_file_is_understood(tmp_path):
    log = write(tmp_path / "a.csv", "Conversation ID;Role;Utterance;Label;queue\nc1;agent;café \x1b[2J;greet;q\n".encode("cp1252") + b"c1;caller;to [oslo](city);book;q\n" * 1000)
    bad = write(tmp_path / "b.csv", "said,size\nhello,1\n")
    good, other = peek(log, bad, status=3)
    assert (good["format"], good["encoding"], good["speakers"], good["rows"], good["whole"], good["slots"]) == ("csv", "Windows-1252", ["agent", "caller"], 1000, False, ["city"])
    assert {role: name for role, name in good["roles"].items() if name} == {"text": "Utterance", "call": "Conversation ID", "speaker": "Role", "intent": "Label"}
    assert "--text-column" in other["error"] and "peek" not in other["error"].replace(str(tmp_path), "") and other["starts"].startswith("said,size")
    shown = retag("peek", log, "-", input=b"hello\n").stdout
    assert 'speaker in "Role"' in shown and "café \\x1b[2J" in shown and "format    text" in shown
    assert peek(bad, "--text-column", "said")[0]["first_rows"][0]["text"] == "hello"


def damage_value(chance, value):
    if chance.random() < 0.03:
        return chance.choice([None, [], {}, "", " ", -1, 1e308, 2 ** 63, True, "PT", "9" * 30, [[]], [value], {"text": value}, "😀"])
    if isinstance(value, dict):
        return {key: damage_value(chance, item) for key, item in value.items() if chance.random() > 0.02}
    return [damage_value(chance, item) for item in value] if isinstance(value, list) else value


def damage_bytes(chance, content):
    for _ in range(chance.randint(1, 4)):
        start, other = chance.randrange(len(content) + 1), chance.randrange(len(content) + 1)
        piece = chance.choice([content[other:other + chance.randrange(40)], b"", b"\n", b"\xff", b"-", b"\t", b"[", b"]", b"<v ", b"&#", b"9" * 20])
        content = content[:start] + piece + content[start + chance.choice([0, 1, 8, 40]):]
    return content


OTHER_SAMPLES = {
    "a.conllu": "# text = I can't\n1\tI\tx\tX\t_\t_\t0\td\t_\tO\n2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n2\tca\tx\tX\t_\t_\t0\td\t_\tNER=B-a\n3\tn't\tx\tX\t_\t_\t0\td\t_\tO\n\n",
    "a.md": "<!-- a -->\n## intent:a\n- to [oslo](city:OSL) [b]{\"entity\":\"c\"}\n",
    "a.yml": "nlu:\n- intent: a\n  examples: |\n    - to [oslo](to city)\n",
    "a.txt": "__label__a to [oslo](city)\n",
    "a.iob": "to|IN|O oslo|NNP|B-city\n",
    "a.conll": "to -X- _ O\nnew -X- _ B-to city\n\nhi -X- _ O\n",
}


@pytest.mark.parametrize("count", [500, pytest.param(5000, marks=pytest.mark.full)])
def test_damaged_files_get_rows_or_a_reason(tmp_path, rules, count):
    chance = random.Random(count)
    documents = [*(document(random_call(0)[:3]) for _, _, document in TRANSCRIPTS.values()), *EXAMPLES.values()]
    for number in range(count):
        name, text = chance.choice([*CAPTIONS.items(), *OTHER_SAMPLES.items()]) if number % 2 else ("a.json", json.dumps(damage_value(chance, chance.choice(documents))))
        write(tmp_path / "in" / f"{number}-{name}", damage_bytes(chance, text.encode()) if number % 2 or number % 10 == 0 else text)
    files = peek(tmp_path / "in", status=3)
    retag("annotate", *rules, tmp_path / "in", "-o", tmp_path / "a.h5", status=3)
    assert len(files) == count and len(export(tmp_path / "a.h5")) == sum(file["rows"] for file in files) > count


@pytest.mark.parametrize("emoji", range(4))
def test_offsets_may_count_an_emoji_as_two(tmp_path, emoji):
    text = "😀" * emoji + " fly to oslo on monday please"
    wanted = [("city", "oslo"), ("day", "monday")]

    def read(encoding, width):
        starts = [len(text[:text.index(words)].encode(encoding)) // width for _, words in wanted]
        record = {"id": 1, "text": text, "label": [[start, start + len(words), label] for start, (label, words) in zip(starts, wanted, strict=True)]}
        [file] = peek(write(tmp_path / "a.jsonl", json.dumps(record)))
        return [(slot["label"], slot["text"]) for slot in file["first_rows"][0]["slots"]], len(file["warnings"])

    assert read("utf-32-le", 4) == (wanted, 0)
    assert read("utf-16-le", 2) == (wanted, int(emoji > 0))


@pytest.mark.parametrize("unit, offset", [("Utf16CodeUnit", 3), ("UnicodeCodePoint", 2)])
def test_a_file_may_say_what_its_offsets_count(tmp_path, unit, offset):
    utterance = {"text": "😀去北京吧", "intent": "book", "entities": [{"category": "city", "offset": offset, "length": 2}]}
    [file] = peek(write(tmp_path / "a.json", json.dumps({"stringIndexType": unit, "assets": {"utterances": [utterance]}})))
    assert [slot["text"] for slot in file["first_rows"][0]["slots"]] == ["北京"] and not file["warnings"]


def test_one_recording_in_several_formats(tmp_path, rules):
    logs = tmp_path / "logs"
    write(logs / "a.srt", "1\n00:00:00,000 --> 00:00:01,000\nfly\n")
    write(logs / "old" / "a.txt", "cat\n")

    def run(*options):
        stderr = retag("annotate", *rules, logs, *options, "-o", tmp_path / "a.h5").stderr
        return "may be one recording" in stderr, [row["text"] for row in export(tmp_path / "a.h5")]

    assert run() == (False, ["fly", "cat"])
    write(logs / "a.txt", "fly\n")
    assert run() == (True, ["fly", "fly", "cat"]) and f"'{logs}/*.txt'" in retag("peek", logs).stderr
    assert run("--exclude", logs / "*.txt", "--exclude", logs / "none*") == (False, ["fly", "cat"])
    assert run("--exclude", logs / ".." / "logs" / "old", "--exclude", logs / "a.txt") == (False, ["fly"])


def test_peek_shows_a_date_as_one(tmp_path):
    table = write(tmp_path / "a.csv", "call_id,time,text\nc1,2031-01-14 10:30:00+01:00,fly\n")
    assert "2031-01-14T09:30:00Z" in retag("peek", table).stdout and peek(table)[0]["first_rows"][0]["start"] == 1926149400
