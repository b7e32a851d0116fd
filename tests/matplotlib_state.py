"""A script that imports all of fitplot, and prints what that changed in matplotlib."""

import pkgutil
import sys
from importlib import import_module
from types import ModuleType

import matplotlib
from matplotlib.figure import Figure

NOT_LIBRARY = ("pyplot", "pylab", "testing", "tests", "sphinxext")


def is_matplotlibs(module_name):
    return module_name.startswith(("matplotlib", "mpl_toolkits"))


def contents(value):
    """What a container holds, or the attributes of something of matplotlib's."""
    if isinstance(value, dict):
        return dict.items(value)  # as stored: reading rcParams would pick a backend
    if isinstance(value, list | set):
        return enumerate(value)
    owner = value if isinstance(value, type) else type(value)
    if is_matplotlibs(str(owner.__module__)):
        return getattr(value, "__dict__", {}).items()
    return ()


def snapshot(module_names):
    """All that the modules' globals lead to, by path: methods, registries, settings."""
    found = {}
    seen = set()
    queue = [(name, vars(sys.modules[name])) for name in module_names]
    for path, holder in queue:  # breadth first, so that paths are short
        for key, value in contents(holder):
            if key == "__builtins__" or isinstance(value, ModuleType):
                continue
            found[f"{path}.{key}"] = value
            if id(value) not in seen:
                seen.add(id(value))
                queue.append((f"{path}.{key}", value))
    return found


def changes_made_by_importing():
    import_module("mpl_toolkits.mplot3d")
    for module in pkgutil.iter_modules(matplotlib.__path__):
        if module.name not in NOT_LIBRARY and not module.name.startswith("_"):
            import_module(f"matplotlib.{module.name}")
    figure = Figure()
    figure.add_subplot().scatter([0], [0])
    figure.draw_without_rendering()  # fills the caches of shapes, which are no change
    names = sorted(filter(is_matplotlibs, sys.modules))
    before = snapshot(names)
    for module in pkgutil.walk_packages(import_module("fitplot").__path__, "fitplot."):
        import_module(module.name)
    after = snapshot(names)
    absent = object()
    changes = [
        path
        for path in before | after
        if before.get(path, absent) is not after.get(path, absent)
    ]
    if "matplotlib.pyplot" in sys.modules:
        changes.append("pyplot was imported")
    return changes


if __name__ == "__main__":
    print(*changes_made_by_importing(), sep="\n")
