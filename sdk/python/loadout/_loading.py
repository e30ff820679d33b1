"""Imports a skill's module, and finds its class."""

import importlib
import importlib.util
import os
import sys
import types
from importlib import machinery

from .errors import ConfigError
from .skill import Skill

#: The package of a module that is in none, so that it can be called `json.py` and can import from `.`.
_PACKAGE = "loadout_skill"

roots = []
#: The files below `roots` that were imported, or that failed to be.
files = []


def is_own(path):
    is_library = "site-packages" in path.split(os.sep)
    return not is_library and any((path + os.sep).startswith(os.path.join(root, "")) for root in roots)


class _FreshLoader(machinery.SourceFileLoader):
    """Python takes bytecode for current if the source has the same size and the same second."""

    def get_code(self, fullname):
        files.append(self.path)
        return self.source_to_code(self.get_data(self.path), self.path)


def _finder(folder):
    if not is_own(folder) or folder.startswith(os.path.dirname(os.__file__)):
        raise ImportError(folder)
    native = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
    return machinery.FileFinder(folder, native, (_FreshLoader, machinery.SOURCE_SUFFIXES))


def _import(file):
    folder = os.path.dirname(file)
    # After the standard library, and before installed packages.
    at = next((at for at, path in enumerate(sys.path) if path.endswith("-packages")), len(sys.path))
    sys.path[at:at] = roots if folder in roots else [*roots, folder]
    sys.path_hooks.insert(0, _finder)

    root = next((root for root in roots if file.startswith(os.path.join(root, ""))), folder)
    parts = os.path.relpath(os.path.splitext(file)[0], root).split(os.sep)
    if len(parts) > 1 and all(part.isidentifier() for part in parts):
        top = importlib.util.find_spec(parts[0])
        if top and os.path.join(root, parts[0]) in (top.submodule_search_locations or []):
            return importlib.import_module(".".join(parts).removesuffix(".__init__"))

    package = sys.modules[_PACKAGE] = types.ModuleType(_PACKAGE)
    package.__path__ = [folder]
    name = f"{_PACKAGE}.{parts[-1].replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, file, loader=_FreshLoader(name, file))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def check_syntax(paths):
    for path in paths:
        if path.endswith(".py") and os.path.exists(path):
            with open(path, "rb") as file:
                compile(file.read(), path, "exec")


def _skills_in(module):
    """Without those that it only imports, or that are only the base of another."""
    found = {value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Skill)} - {Skill}
    found = {kind for kind in found if kind.__module__ == module.__name__} or found
    return [kind for kind in found if not any(other is not kind and issubclass(other, kind) for other in found)]


def load_class(file, name):
    module = _import(file)
    skills = _skills_in(module)
    names = ", ".join(sorted(kind.__name__ for kind in skills))
    if name:
        found = getattr(module, name, None)
        if not isinstance(found, type):
            raise ConfigError(f"there is no class {name}", path=file, hint=f"Correct `class`. It has: {names or 'none'}.")
    elif len(skills) == 1:
        [found] = skills
    elif skills:
        raise ConfigError(f"there are several Skill classes: {names}", path=file, hint="Name one with `class`.")
    else:
        raise ConfigError("there is no Skill class", path=file, hint="Derive one from `loadout.Skill`.")
    if getattr(found, "execute", Skill.execute) is Skill.execute:
        raise ConfigError(f"{found.__name__} has no execute method", path=file, hint="Add `def execute(self, ...)`.")
    return found
