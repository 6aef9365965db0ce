"""The dataset `large` as a researcher would build it without icefire, on every core."""

from functools import cache
from multiprocessing import Pool
from typing import Any

from anonymise import Tool, presidio
from bs4 import BeautifulSoup
from datasketch import LeanMinHash, MinHash, MinHashLSH

HASHES, CHUNK = 128, 1000


@cache
def analyser() -> Tool:
    return presidio()


def anonymise(pages: list[str]) -> list[tuple[str, Any]]:
    texts = [BeautifulSoup(page, "lxml").get_text("\n") for page in pages]
    masked = []
    for text, found in zip(texts, analyser()(texts), strict=True):
        for start, end, kind in sorted(map(tuple, found), reverse=True):
            text = f"{text[:start]}<{kind}>{text[end:]}"
        masked.append(text)
    grams = ({text[i : i + 5].encode() for i in range(max(1, len(text) - 4))} for text in masked)
    return list(zip(masked, map(LeanMinHash, MinHash.bulk(grams, num_perm=HASHES)), strict=True))


def main() -> None:
    import pandas as pd
    from crowdkit.aggregation import MajorityVote
    from datasets import Dataset

    comments, votes = (pd.read_csv(f"data/large/{name}.csv") for name in ("comments", "votes"))
    pages = comments["text"].tolist()
    with Pool() as pool:
        chunks = pool.map(anonymise, [pages[i : i + CHUNK] for i in range(0, len(pages), CHUNK)], 1)
    comments["text"], signatures = zip(*(row for chunk in chunks for row in chunk), strict=True)

    index, is_new = MinHashLSH(threshold=0.8, num_perm=HASHES), []
    for number, signature in enumerate(signatures):
        is_new.append(not index.query(signature))
        index.insert(number, signature)
    labels = MajorityVote().fit_predict(
        votes.rename(columns={"item": "task", "annotator": "worker"})
    )
    items = comments[is_new].join(labels.rename("label"), on="id")[["id", "text", "label"]]
    dataset = Dataset.from_pandas(items, preserve_index=False).class_encode_column("label")
    for name, rows in dataset.train_test_split(0.2, stratify_by_column="label", seed=0).items():
        rows.to_parquet(f"peer/{name}.parquet")


if __name__ == "__main__":
    main()
