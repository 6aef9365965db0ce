"""With a tiny random model, made here, so that nothing is downloaded."""

import json
import shutil
from pathlib import Path

import pytest
from baselines import RUDE, TOPICS, baseline, opinions, write_opinions
from builds import WORDS, contents, manifest

from icefire.baselines import saved
from icefire.baselines.examples import Example, Examples, Head, Verdict
from icefire.recipe.baselines import FineTuning
from icefire.records import Span

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

QUICKLY = ("--set", "learning_rate=0.003", "--set", "epochs=15", "--set", "patience=15")
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "##s", *WORDS, *RUDE]
VOCABULARY += TOPICS.values()
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
SIZES |= {"num_attention_heads": 2, "vocab_size": len(VOCABULARY), "max_position_embeddings": 256}


@pytest.fixture
def tiny(tmp_path):
    def make(family="BertModel", config="BertConfig", **settings):
        torch.manual_seed(0)
        torch.set_num_threads(1)
        folder = tmp_path / "tiny"
        folder.mkdir()
        (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
        tokenizer = transformers.BertTokenizerFast.from_pretrained(folder)
        tokenizer.chat_template = "{{ messages[0].content }}"
        tokenizer.save_pretrained(folder)
        made = getattr(transformers, family)(getattr(transformers, config)(**SIZES, **settings))
        made.save_pretrained(folder)
        return folder

    return make


def test_two_heads_share_an_encoder_and_survive_saving(icefire, tiny):
    write_opinions(opinions(200))
    icefire("build", "opinions")
    folder = tiny()
    arguments = ("--model", folder, "--with", "topics", "--save", "model", *QUICKLY)
    result = baseline(icefire, "opinions", *arguments)
    assert result["score"] > 0.9 and result["others"][0]["score"] > 0.8, str(
        result["others"][0]["labels"]
    )
    assert [run["model"] for run in manifest("opinions")["baselines"]] == ["tiny", "tiny"]
    assert {Path(name).suffix for name in contents("model")} <= {
        ".json",
        ".safetensors",
        ".npz",
        ".txt",
        ".jinja",
    }
    shutil.rmtree(folder)
    model, text = saved.load("model"), f"the bus road {RUDE[0]} tram late park plan tax vote"
    assert model.predict("mood", [text])[0].labels == ("cross",)
    assert model.predict("topics", [text])[0].labels == ("transport",)


def test_training_on_two_datasets_teaches_what_one_lacks(icefire, tiny):
    rows = opinions(60)
    is_tested = (row["mood"] == "cross" or number % 4 == 0 for number, row in enumerate(rows))
    splits = ["test" if tested else "train" for tested in is_tested]
    write_opinions(
        [row | {"split": split, "thread": ""} for row, split in zip(rows, splits, strict=True)]
    )
    write_opinions(opinions(200, seed=2), name="more")
    recipe = Path("builders/opinions.toml")
    text = recipe.read_text().replace("comments = {}", 'comments = { split = "split" }')
    recipe.write_text(f'{text}[baselines.small]\nmodel = "{tiny().name}"\n')
    icefire("build", "opinions", "more")
    result = baseline(icefire, "opinions", "--model", "small", "--with", "more", *QUICKLY)
    assert result["trained_with"] == ["more:mood 1.0.0"]
    assert (
        result["labels"]["cross"]["support"]
        == manifest("opinions")["tasks"]["mood"]["labels"]["cross"]
    )
    assert result["score"] > 0.9 and result["others"][0]["score"] > 0.9


def test_documents_and_sentences_train_together_and_stop_early(icefire, tiny):
    icefire("build", "crosentinews", "--sample")
    tasks = ("--task", "sentiment_3", "--with", "document_sentiment", "--folds", 2)
    stuck = ("--set", f"model={tiny()}", "--set", "learning_rate=1e-12", "--set", "patience=1")
    outcome = icefire("baseline", "crosentinews", *tasks, "--model", "both", *stuck, "--json")
    result = json.loads(outcome.out)
    assert (result["settings"]["dropout"], result["others"][0]["task"]) == (
        0.3,
        "document_sentiment",
    )
    assert outcome.err.count("on validation items") == 2 * 2


def test_tags_are_learned_and_long_texts_are_read_in_windows(tiny):
    from icefire.baselines.neural.training import fine_tune

    def example(text, group):
        found = [(text.find(word), word) for word in ("trams", *RUDE) if word in text]
        spans = (Span(at, at + len(word), "RUDE" if word in RUDE else "TRAM") for at, word in found)
        return Example(text, Verdict(spans=tuple(sorted(spans))), group)

    texts = [row["text"].replace("tram", "trams") for row in opinions(150)]
    head = Head("t", "span", ("RUDE", "TRAM"), tagged=True)
    quick = {"learning_rate": 0.01, "epochs": 12, "patience": 12, "label_smoothing": 0.1}
    settings = FineTuning(model=str(tiny()), max_tokens=16, **quick)
    model = fine_tune(settings, [Examples(head, list(map(example, texts, range(150))))], 0)
    long = example(f"🙂 the {' '.join(WORDS * 3)} trams park {RUDE[1]} road", 0)
    assert [v.spans for v in model.predict("t", [long.text, ""])] == [long.gold.spans, ()]


def test_a_ready_classifier_gives_the_emotion_profile(icefire, tiny):
    write_opinions(opinions(20))
    icefire("build", "opinions")
    folder = tiny("BertForSequenceClassification", id2label={0: "joy", 1: "anger"})
    found = json.loads(icefire("emotions", "opinions", "--model", folder, "--json").out)
    assert found["all texts"]["sums"] == pytest.approx({"joy": 10, "anger": 10}, abs=1)


def test_a_local_models_gibberish_is_counted_and_an_encoder_is_no_classifier(icefire, tiny):
    write_opinions(opinions(12))
    folder = tiny("LlamaForCausalLM", "LlamaConfig")
    assert "12 unparseable" in icefire("ask", "opinions", "--model", folder, "--max-tokens", 4).out
    assert "no text classifier" in icefire("suggest", "opinions", "--model", folder, fails=True).err
    icefire("build", "opinions")
    assert (
        "could not be loaded" in icefire("baseline", "opinions", "--model", "data", fails=True).err
    )
