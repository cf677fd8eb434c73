"""The configs and models that come with the package."""

from pathlib import Path


def _folder(name: str) -> Path:
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name  # in a checkout


CONFIGS = _folder("training_configs")
PRETRAINED = _folder("pretrained")


def find_config(name_or_path: str) -> str:
    return _find(name_or_path, CONFIGS, ".jsonnet")


def find_model(name_or_path: str) -> str:
    return _find(name_or_path, PRETRAINED, ".tar.gz")


def _find(name: str, folder: Path, suffix: str) -> str:
    shipped = folder / (name + suffix)
    is_name = Path(name).name == name and not Path(name).is_file()
    return str(shipped) if is_name and shipped.is_file() else name
