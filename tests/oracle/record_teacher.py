"""Records what sentence-transformers makes of texts, for tests/e2e/test_encoder.py.

    python tests/oracle/record_teacher.py FOLDER > tests/oracle/teacher.jsonl      (FOLDER is all-MiniLM-L6-v2)
    python tests/oracle/record_teacher.py FOLDER --every 1 --more TEXTS.json

A line has a text, as a piece and how often it is repeated; the ids of its tokens; and some
components of its vector. The texts of --more get tokens alone.
"""
import argparse
import json
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer

TEXTS = [(text, 1) for text in [
    "I'd like to pay my bill, please.",
    "Flights from St. Louis to NYC on 12/25 under $1,299.50?",
    "unaffable antidisestablishmentarianism xqzjkw",
    "",
    " \t\r\n",
    "  two  spaces\u00a0and\u2003odd\u3000ones\u2028 ",
    "Crème brûlée, mañana, Ångström, e\u0301 and o\u0323\u0302",
    "İSTANBUL ıi Straße ẞ ΟΔΟΣ Ǆ",
    "我想查一下账单，谢谢。abc中def 𠀀 豈",
    "ｶﾞｷﾞ がぎ カード ＡＢＣ１２３ ㈱ ½ ﬁ ™ …",
    "안녕하세요 \u1112\u1161\u11ab Привет, мир! مَرْحَبًا שָׁלוֹם नमस्ते สวัสดีครับ",
    "great 👍🏽 👨\u200d👩\u200d👧 🇫🇷 ❤\ufe0f ok😀ok 🫠🫠",
    "nul\x00bell\x07 esc\x1b[0m \x7f\x85 zero\u200bwidth soft\u00adhyphen \ufeff\ufffd\ue000 \u202eend\x1f",
    "[CLS] a [SEP][SEP]b [MASK] [PAD] [UNK] [cls] [SEP",
    "<s> a </s>b  <mask> c<pad>d <unk> <UNK> <MASK> <mas",
    "▁ ▁▁a▁b ##ing ## #",
    "«quoted» — “it’s” ¿qué? a_b a+b=c ~^`|",
]] + [("a", 100), ("a", 101), ("why was my card declined at the shop? ", 80), ("账单", 400)]


def tokens_of(model: SentenceTransformer, text: str) -> list[int]:
    return model.tokenize([text])["input_ids"][0].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--every", type=int, default=48, help="keep one component in this many")
    parser.add_argument("--more", type=Path, help="a JSON list of texts")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    model = SentenceTransformer(arguments.folder, device="cpu", model_kwargs={"dtype": torch.float32})

    def some(vector: torch.Tensor) -> list[float]:
        return [round(value, 7) for value in vector[:: arguments.every].tolist()]

    for piece, times in TEXTS:
        outputs = model.encode([piece * times], output_value=None)[0]
        print(json.dumps({"piece": piece, "times": times, "tokens": tokens_of(model, piece * times), "every": arguments.every,
                          "vector": some(outputs["sentence_embedding"])}, separators=(",", ":")))
    for text in json.loads(arguments.more.read_text()) if arguments.more else []:
        print(json.dumps({"piece": text, "times": 1, "tokens": tokens_of(model, text)}))


if __name__ == "__main__":
    main()
