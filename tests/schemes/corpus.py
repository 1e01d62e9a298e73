"""The marked texts in texts/, their model-made rewordings, and the keys that marked them."""

from functools import cache
from pathlib import Path

from auditor.schemes import hybrid, scheme
from tests.schemes import makers

CORPUS = Path(__file__).parent / "texts"
PIVOT_SEED = 210350914178182963461258414388
NAMES = {
    "green-red": "Green-Red",
    "synthid": "SynthID-Text",
    "upv": "UPV",
    "semstamp": "SemStamp",
    "k-semstamp": "k-SemStamp",
    "pmark": "PMark",
}
TOKEN_LEVEL = ("green-red", "synthid", "upv")


def texts(name):
    return (CORPUS / f"{name}.txt").read_text("utf-8").splitlines()


def config(name):
    """UPV's key is the one that its makers publish. The others were drawn for this corpus."""
    return makers.packaged("config/UPV.json") if name == "upv" else CORPUS / f"{name}.json"


@cache
def key(name):
    if name == "hybrid":
        return hybrid.pair(key("pmark"), key("green-red"))
    options = {"tokenizer": makers.MODEL} if name in TOKEN_LEVEL else {}
    if name not in ("upv", "pmark"):
        options["device"] = "cpu"
    if name == "pmark":
        options = {"channels": "4", "pivot_seed": str(PIVOT_SEED)}
    return scheme(name).import_key(config(name), options)
