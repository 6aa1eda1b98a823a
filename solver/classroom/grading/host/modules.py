"""Import a submission's three files, however their names are spelt."""

import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import ModuleType

from c3.solver.classroom.grading.host.tree_cache import remember_trees

CLASS_MODULES = ("connect3board", "gametree")


class StudentModules:
    """A finder for `sys.meta_path`. `files` has the path of each module that was handed in."""

    def __init__(self, root: str, files: dict[str, str]) -> None:
        self._root, self._files = root, files
        for path in files.values():  # With the folders above, which an IDE may count as roots.
            while (path := os.path.dirname(path)).startswith(root):  # noqa: PTH120
                if path not in sys.path:
                    sys.path.append(path)
        sys.path.sort(key=lambda folder: not folder.startswith(root))
        sys.meta_path.insert(0, self)

    def path(self, module: str) -> str:
        return self._files[module]

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if path := self._files.get(_plain(name)):
            return spec_from_file_location(name, path, loader=_Loader(name, path))
        return None

    def forget_program(self) -> None:
        """A new run imports the student's other modules anew, since they may hold a game."""
        for name, module in list(sys.modules.items()):
            path = getattr(module, "__dict__", {}).get("__file__") or ""
            if (
                path.startswith(self._root)
                and _plain(name) not in CLASS_MODULES
                and name != "__main__"
            ):
                del sys.modules[name]


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if _plain(self.name) == "gametree" and isinstance(vars(module).get("GameTree"), type):
            remember_trees(module.GameTree)


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
