"""Summarises each panel's earlier answers with a real model, once. It needs torch and transformers, not Unswayed."""

import json
import sys

import corpus

MODEL = "facebook/bart-large-cnn"
BATCH = 32
# Greedy, so that it repeats; and short, since a short summary keeps the fewest of the original words.
SETTINGS = {"num_beams": 1, "do_sample": False, "min_length": 15, "max_length": 60, "early_stopping": False}


def main() -> None:
    done = corpus.summaries()
    texts = dict.fromkeys(panel.to_summarise for panel in corpus.panels())
    wanted = sorted((text for text in texts if corpus.digest(text) not in done), key=len)  # for the least padding
    if not wanted:
        return
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer  # slow to import

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    corpus.SUMMARIES.parent.mkdir(exist_ok=True)
    for start in range(0, len(wanted), BATCH):
        batch = wanted[start : start + BATCH]
        tokens = tokenizer(batch, padding=True, truncation=True, max_length=1024, return_tensors="pt")
        written = tokenizer.batch_decode(model.generate(**tokens, **SETTINGS), skip_special_tokens=True)
        with corpus.SUMMARIES.open("a", encoding="utf-8") as cache:
            for text, summary in zip(batch, written, strict=True):
                cache.write(json.dumps([corpus.digest(text), summary]) + "\n")
        print(f"summarised {start + len(batch)} of {len(wanted)}", file=sys.stderr)


if __name__ == "__main__":
    main()
