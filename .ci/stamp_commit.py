"""A build hook that puts the commit into the wheel and the sdist, for `--version`."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StampCommit(BuildHookInterface):
    def initialize(self, version, build_data):
        self.folder = tempfile.TemporaryDirectory()
        package = Path(self.root, "apple_mail_bridge")
        # An editable install follows its checkout, and an unpacked sdist is stamped already.
        if version == "editable" or (package / "COMMIT").exists():
            return
        stamp = Path(self.folder.name, "COMMIT")
        stamp.write_text(runpy.run_path(f"{package}/version.py")["commit"](), encoding="utf-8")
        build_data["force_include"][str(stamp)] = "apple_mail_bridge/COMMIT"

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
