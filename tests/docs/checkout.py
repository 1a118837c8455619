"""A checkout in which the manual's commands take seconds: the real scripts, with a build that is already there."""

import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STAND_INS = Path(__file__).with_name("stand_ins")


def make_checkout(folder: Path, tested_build: Path) -> None:
    # The scripts find the checkout from their own real path, so they are copied.
    shutil.copy(ROOT / "dev", folder)
    for name in (".ci", "bench"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("docs", "plugins", "tests/support", "tests/models/llama"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(ROOT / name)

    with (folder / ".ci/dev/build.sh").open("a") as script:
        script.write(f"tested={shlex.quote(str(tested_build))}\n{(STAND_INS / 'build.sh').read_text()}")
    (folder / "bench/models.py").unlink()
    (folder / "bench/models.py").symlink_to(STAND_INS / "small_models.py")
