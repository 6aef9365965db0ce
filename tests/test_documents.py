import json
import re
from pathlib import Path

import mlcroissant
import pytest
from builds import made_up_rows, manifest, mini, released
from huggingface_hub import DatasetCard
from lxml import etree, html
from markdown_it import MarkdownIt

from icefire.release.prose import read_prose

ROOT = Path(__file__).parents[1]
RECIPES = sorted(path.stem for path in (ROOT / "builders").glob("*.toml"))


def rendered(path):
    text = DatasetCard.load(path).text if path.endswith("README.md") else Path(path).read_text()
    return html.fromstring(MarkdownIt("commonmark").enable("table").render(text))


@pytest.mark.parametrize("name", RECIPES)
def test_croissant_validates_and_reads_the_records(icefire, name):
    icefire("build", name, "--sample")
    described = json.loads(Path(name, "croissant.json").read_text())
    required = {"name", "description", "license", "creator"}
    assert required | {"rai:dataBiases", "rai:personalSensitiveInformation"} <= set(described)
    prose = read_prose(ROOT / "cards" / name / "prose.toml")
    assert described.get("url", "") == prose.homepage
    assert described.get("datePublished", "not recorded") == prose.date
    dataset = mlcroissant.Dataset(Path(name, "croissant.json").resolve())
    configs = list(manifest(name)["configs"])
    for config in {*configs[:2], *configs[-2:]}:
        read = [
            (r[f"{config}/id"].decode(), r[f"{config}/split"].decode())
            for r in dataset.records(config)
        ]
        assert sorted(read) == sorted((row["id"], row["split"]) for row in released(name, config))


def test_the_cards_example_runs_and_its_plots_have_words(icefire, monkeypatch, tmp_path, capsys):
    icefire("build", "ice_and_fire", "--sample")
    card = rendered("ice_and_fire/README.md")
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    exec(card.find(".//code[@class='language-python']").text)
    assert "'decided_by'" in capsys.readouterr().out
    images = card.findall(".//img")
    assert len(images) == 2
    for image in images:
        assert "sentiment: " in image.get("alt")
        assert (
            "sentiment" in etree.parse(Path("ice_and_fire", image.get("src"))).getroot().itertext()
        )
    assert "|" not in card.text_content()
    assert "|" not in rendered("ice_and_fire/DATA_STATEMENT.md").text_content()


def test_markup_in_a_label_or_source_stays_text(icefire):
    odd = "<b>a|b</b> [x](y) *z*"
    mini([row | {"source": odd} for row in made_up_rows(9)], 'release.columns = ["source"]')
    recipe = Path("builders/mini.toml")
    recipe.write_text(recipe.read_text().replace('"rare"', f'"{odd}", "no"').replace("Mini", odd))
    icefire("build", "mini")
    for name in ("mini/README.md", "mini/DATA_STATEMENT.md"):
        page = rendered(name)
        assert odd in page.text_content()
        assert page.find(".//b") is None
    header = DatasetCard.load("mini/README.md").data
    assert (header.pretty_name, header.license) == (odd, "cc-by-4.0")
    assert "no" in str(header["dataset_info"])
    etree.parse("mini/plots/labels.svg")


def test_prompts_are_written_and_answers_reach_the_statement(icefire):
    mini(made_up_rows(9))
    assert "prompts in cards/mini/prose.toml" in icefire("build", "mini").out
    assert "Not yet answered" in Path("mini/DATA_STATEMENT.md").read_text()
    prose = Path("cards/mini/prose.toml")
    prose.write_text(prose.read_text().replace('""""""', '"not recorded"'))
    icefire("build", "mini")
    statement = Path("mini/DATA_STATEMENT.md").read_text()
    assert manifest("mini")["unanswered"] == []
    assert "Not yet answered" not in statement
    assert re.findall(r"^## (\d+)\.", statement, re.MULTILINE) == [str(n) for n in range(1, 18)]
    assert Path("mini/README.md").read_text().endswith(Path("cards/mini/README.md").read_text())
