import errno
from pathlib import Path

import pytest

from har_ros.errors import HarError
from har_ros.output import whole_file, whole_folder


@pytest.mark.parametrize("whole", [whole_file, whole_folder])
def test_a_failure_to_write_names_the_users_path(tmp_path, whole):
    with pytest.raises(HarError, match=f"cannot write {tmp_path}/out: No space"), whole(tmp_path / "out"):
        raise OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(HarError, match=f"cannot write {tmp_path}/no/out: No such"), whole(tmp_path / "no/out"):
        pass
    with pytest.raises(FileNotFoundError), whole(tmp_path / "out"):
        (tmp_path / "an input").read_bytes()
    assert not list(tmp_path.iterdir())


def test_a_file_that_was_saved_during_the_run_is_kept(tmp_path):
    with pytest.raises(HarError, match="not replaced"), whole_file(tmp_path / "out", lambda _: False) as draft:
        draft.write_text("ours")
        (tmp_path / "out").write_text("theirs")
    assert (tmp_path / "out").read_text() == "theirs"


def test_an_interruption_while_folders_change_places_keeps_the_old_one(tmp_path, monkeypatch):
    (tmp_path / "model/old").mkdir(parents=True)
    move = Path.replace

    def interrupted(source, target):
        if source == draft:
            raise KeyboardInterrupt
        return move(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), whole_folder(tmp_path / "model") as draft:
        (draft / "new").touch()
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "model", tmp_path / "model/old"]
