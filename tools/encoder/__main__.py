"""Makes models/all-mpnet-base-v2 again, from the published model and this repository."""

import argparse

from transformers import MPNetModel

from auditor.encoder import profiles, runtime, store
from tools.encoder.build import files
from tools.encoder.calibration import calibrate
from tools.encoder.sentences import calibration_sentences


def main():
    argparse.ArgumentParser(prog="python -m tools.encoder", description=__doc__).parse_args()
    profile = profiles.built_in()
    identity = profile.identity
    folder = store.fetch(identity, screen=False)
    tokenizer = runtime.open_tokenizer(folder / profiles.TOKENIZER, profile.max_tokens)
    model = MPNetModel.from_pretrained(identity.name, revision=identity.revision)
    calibration = calibrate(model, tokenizer, calibration_sentences(tokenizer))
    for name, content in files(profile, folder, tokenizer, calibration).items():
        (profiles.GRAPHS / name).write_bytes(content)


if __name__ == "__main__":
    main()
