"""
Copy a model archive for publishing: with half-precision weights, and without local paths.

usage: python pretrained/pack.py SOURCE TARGET
"""

import io
import json
import sys
import tarfile
from pathlib import Path

import torch


def halved(content):
    weights, packed = torch.load(io.BytesIO(content)), io.BytesIO()
    torch.save({k: x.half() if x.is_floating_point() else x for k, x in weights.items()}, packed)
    return packed.getvalue()


def without_paths(value):
    if isinstance(value, dict):
        return {key: without_paths(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_paths(inner) for inner in value]
    return Path(value).name if isinstance(value, str) and value.startswith("/") else value


def main(source, target):
    with tarfile.open(source) as archive:
        files = {x.name: archive.extractfile(x).read() for x in archive if x.isfile()}
    files["weights.th"] = halved(files["weights.th"])
    config = without_paths(json.loads(files["config.json"]))
    files["config.json"] = json.dumps(config, indent=2).encode()
    with tarfile.open(target, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    main(*sys.argv[1:])
