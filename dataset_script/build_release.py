"""Rebuilds the configs that ship in the package, from the seed and sizes in recipe.py.

Usage: python dataset_script/build_release.py

Each file's name holds a hash of its content, so `git status` is clean after a faithful rebuild.
"""

from highlightbench.build.configs import build_config
from highlightbench.build.recipe import TABLES
from highlightbench.loading import config_folder

if __name__ == "__main__":
    for config in TABLES:
        print(config, build_config(config, config_folder(config)))
