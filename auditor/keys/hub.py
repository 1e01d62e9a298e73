"""The generating model's own files, such as its tokenizer, which a key takes in when it is made."""

from pathlib import Path

from auditor.errors import UsageError

_USUAL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


def model_file(model: str, name: str) -> Path | None:
    """`model` is a folder, or a name on huggingface.co. None where it has no such file."""
    if (folder := Path(model)).is_dir():
        return folder / name if (folder / name).is_file() else None
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        return Path(hf_hub_download(model, name))
    except errors.RemoteEntryNotFoundError:
        return None
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        offline = isinstance(error, errors.LocalEntryNotFoundError)
        if offline and any(try_to_load_from_cache(model, each) for each in _USUAL_FILES):
            return None  # the model is in the cache, without this file
        raise UsageError(
            f"{model} is no folder, and huggingface.co gave no model of that name "
            f"({type(error).__name__}). Give the folder with the model's {name}."
        ) from None
