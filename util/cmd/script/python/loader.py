"""What "python3 -c" runs: it takes perf's modules from the first descriptor, and starts them."""
import sys

# With -c the working folder comes first, and its files would hide the standard modules.
sys.path[:] = filter(None, sys.path)

import pickle  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402
from typing import Optional  # noqa: E402

messages = open(int(sys.argv[1]), "rb")
sources = pickle.load(messages)


class Embedded:
    """The last finder, so a script's own Util.py comes before ours."""

    def find_spec(self, name: str, path: object, target: object = None) -> Optional[ModuleSpec]:
        return ModuleSpec(name, self) if name in sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(sources[module.__name__], f"<perf {module.__name__}>", "exec"), vars(module))


sys.meta_path.append(Embedded())
__import__("perf_script_runner").main(messages, int(sys.argv[2]), sys.argv[3:])
