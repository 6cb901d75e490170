"""Pretrained teachers for tests and benchmarks. Only the standard library is needed to fetch one."""
import http.client
import os
import shutil
import tempfile
import urllib.request
from pathlib import Path

SMALLEST = "all-MiniLM-L6-v2"
PUBLISHERS = {
    SMALLEST: "sentence-transformers",
    "all-mpnet-base-v2": "sentence-transformers",
    "paraphrase-multilingual-MiniLM-L12-v2": "sentence-transformers",
    "e5-small-v2": "intfloat",
}
FILES = ["modules.json", "sentence_bert_config.json", "1_Pooling/config.json", "config.json", "tokenizer.json",
         "tokenizer_config.json", "special_tokens_map.json", "model.safetensors"]


def download(name: str) -> Path:
    """The teacher's folder under $TEACHERS, or build/teachers. Files that are not there yet are fetched."""
    folder = Path(os.environ.get("TEACHERS") or Path(__file__).parents[2] / "build" / "teachers").resolve() / name
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    for file in FILES:
        path = folder / file
        if path.exists():
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as drafts:
            with urllib.request.urlopen(f"{hub}/{PUBLISHERS[name]}/{name}/resolve/main/{file}",
                                        timeout=int(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "20"))) as reply:
                with open(Path(drafts) / path.name, "wb") as draft:
                    shutil.copyfileobj(reply, draft)
                if reply.length:
                    raise OSError(f"{file} was cut off")
            (Path(drafts) / path.name).replace(path)
    return folder


FAILURES: dict[str, str] = {}


def teacher(name: str = SMALLEST) -> Path:
    """The same for a test, which is skipped if the teacher cannot be downloaded. That is tried once."""
    import pytest  # the peers' environment, which also imports this file, has none

    if name not in FAILURES:
        try:
            return download(name)
        except (OSError, http.client.HTTPException) as fault:
            FAILURES[name] = str(fault)
    pytest.skip(f"needs {name} under TEACHERS, and cannot download it: {FAILURES[name]}")
    raise AssertionError("pytest.skip does not return")
